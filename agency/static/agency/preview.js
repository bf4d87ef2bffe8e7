// Shows a preview, and keeps what it stores for as long as this tab lives. That stays opaque text.
(() => {
  "use strict";
  const template = document.getElementById("preview");
  const key = `preview:${template.dataset.project}`;
  let frame;

  const show = () => {
    frame?.remove();
    frame = template.content.firstElementChild.cloneNode();
    frame.name = sessionStorage.getItem(key) ?? "";
    template.after(frame);
  };
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow || typeof data?.previewStorage !== "string") return;
    try {
      sessionStorage.setItem(key, data.previewStorage);
    } catch {} // Over the browser's quota, it lasts only until this page is left.
  });
  document.getElementById("preview-reset").addEventListener("click", () => {
    sessionStorage.removeItem(key);
    show();
  });
  show();
})();
