// What axe-core finds serious on the page. It runs in the page, after axe itself.
window.audit = (() => {
  // A preview's frame holds the member's own page.
  const options = { iframes: false, preload: false, resultTypes: ["violations"] };
  const off = { enabled: false };
  const serious = ({ violations }) =>
    violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);

  const hasText = (element) =>
    element.matches("input, select, textarea") ||
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

  // All that an element's contrast depends on.
  function look(element) {
    const { color, fontSize, fontWeight, textShadow } = getComputedStyle(element);
    const behind = [];
    for (let layer = element; layer; layer = layer.parentElement) {
      const { backgroundColor, opacity } = getComputedStyle(layer);
      if (backgroundColor !== "rgba(0, 0, 0, 0)" || opacity !== "1") behind.push(backgroundColor, opacity);
    }
    return [color, fontSize, fontWeight, textShadow, behind].join();
  }

  return {
    // `region` is slow, and never serious.
    structure: async () =>
      serious(await axe.run({ ...options, rules: { "color-contrast": off, region: off } })),

    // Contrast is axe's slowest rule, so a look that has passed in this tab is not judged again.
    async contrast() {
      const fresh = [...document.querySelectorAll("body *")].filter(
        (element) => hasText(element) && element.checkVisibility() && !sessionStorage[look(element)],
      );
      if (!fresh.length) return [];
      const only = { runOnly: ["color-contrast"], resultTypes: ["violations", "passes"], elementRef: true };
      const found = await axe.run(fresh, { ...options, ...only });
      for (const { element } of found.passes[0]?.nodes ?? []) sessionStorage[look(element)] = "passed";
      return serious(found);
    },
  };
})();
