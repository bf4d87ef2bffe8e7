// Every page works without this file. It adds live updates, local times and one shortcut.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (name, handler) => document.addEventListener(name, handler);

const formats = {
  date: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }),
  clock: new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" }),
};
htmx.onLoad((root) => {
  for (const time of all("time[data-style]", root)) {
    time.textContent = formats[time.dataset.style].format(new Date(time.dateTime));
  }
});
for (const field of all("[data-own-zone]")) field.value = formats.date.resolvedOptions().timeZone;
for (const tab of all(".tabs [aria-current]")) tab.parentNode.scrollLeft = tab.offsetLeft - 100;

// Ctrl-Enter sends a form. A double click sends it once.
on("keydown", ({ key, ctrlKey, metaKey, target: { form } }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form?.querySelector("button")?.click();
});
on("submit", (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), 3000);
});

// Each connection starts from the last event that the page shows.
htmx.createWebSocket = (address) => {
  const url = new URL(address);
  url.searchParams.set("after", document.getElementById("cursor").dataset.after);
  return new WebSocket(url);
};
htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 5000) * (0.5 + Math.random());
on("htmx:wsOpen", ({ target }) => (target.dataset.state = "open"));
on("htmx:wsClose", ({ target, detail }) => {
  const retried = [1006, 1011, 1012, 1013].includes(detail.event.code);
  target.dataset.state = retried ? "lost" : "shut";
});

// A push replaces whole parts. What the person did to them carries over, by id.
let before;
on("htmx:wsBeforeMessage", () => {
  before = { elements: all("details[id], textarea[id], #budget"), focused: document.activeElement };
});
on("htmx:wsAfterMessage", () => {
  for (const old of before.elements) {
    const now = document.getElementById(old.id);
    if (!now || now === old) continue;
    if (old.matches("details")) {
      now.open = old.open;
    } else {
      now.value = old.value;
      now.setSelectionRange(old.selectionStart, old.selectionEnd);
    }
    const own = (element) => element.querySelector("summary") ?? element;
    if (own(old) === before.focused) own(now).focus({ preventScroll: true });
  }
  document.title = document.querySelector("[data-title]")?.dataset.title ?? document.title;
});
