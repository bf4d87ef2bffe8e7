// Runs first in each previewed page. A sandboxed page that touches storage or cookies gets an
// error, so it is given stand-ins. They lie in the frame's name, which outlasts a page.
(() => {
  "use strict";
  document.currentScript.remove();
  let earlier;
  try {
    earlier = JSON.parse(window.name);
  } catch {}
  const kept = {};
  const area = (name) => (kept[name] = Object.assign(Object.create(null), earlier?.[name]));
  const save = () => {
    const text = JSON.stringify(kept);
    window.name = text;
    if (parent !== window) parent.postMessage({ previewStorage: text }, "*");
    return true;
  };

  for (const name of ["localStorage", "sessionStorage"]) {
    const items = area(name);
    const methods = {
      getItem: (key) => items[key] ?? null,
      setItem: (key, value) => void save((items[key] = String(value))),
      removeItem: (key) => void save(delete items[key]),
      clear: () => void save(Object.keys(items).forEach((key) => delete items[key])),
      key: (index) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    const value = new Proxy(items, {
      get: (_, key) => (key in methods ? methods[key] : items[key]),
      set: (_, key, text) => save((items[key] = String(text))),
      deleteProperty: (_, key) => save(delete items[key]),
    });
    Object.defineProperty(window, name, { value, configurable: true });
  }

  const cookies = area("cookies");
  Object.defineProperty(document, "cookie", {
    get: () => Object.values(cookies).join("; "),
    set(text) {
      const pair = String(text).split(";")[0].trim();
      const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(text)?.[1]);
      if (expires < Date.now() || /;\s*max-age=(0|-)/i.test(text)) delete cookies[pair.split("=")[0]];
      else cookies[pair.split("=")[0]] = pair;
      save();
    },
  });
})();
