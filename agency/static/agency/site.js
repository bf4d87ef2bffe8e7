// Every page works without this file. It adds live updates, local times and one shortcut.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (name, handler) => document.addEventListener(name, handler);

// The page's language, as the browser's own region writes it.
const { lang } = document.documentElement;
const locale = navigator.language.startsWith(lang.slice(0, 2)) ? undefined : lang;
const formats = {
  date: new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }),
  clock: new Intl.DateTimeFormat(locale, { timeStyle: "medium", hourCycle: "h23" }),
};
htmx.onLoad((root) => {
  for (const time of all("time[data-style]", root)) {
    time.textContent = formats[time.dataset.style].format(new Date(time.dateTime));
  }
});
for (const field of all("[data-own-zone]")) field.value = formats.date.resolvedOptions().timeZone;
for (const tab of all(".tabs [aria-current]")) tab.parentNode.scrollLeft = tab.offsetLeft - 100;

// The server needs the zone too, to say where a day starts.
document.cookie = `zone=${formats.date.resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;

// A menu closes on Escape, and when the pointer or the focus goes elsewhere.
for (const name of ["click", "focusin", "keydown"]) {
  on(name, ({ target, key }) => {
    for (const menu of all(".menu[open]")) {
      if (key === "Escape") menu.querySelector("summary").focus();
      if (key === "Escape" || (!key && !menu.contains(target))) menu.open = false;
    }
  });
}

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
htmx.config.attributesToSettle = []; // Copying a resized field's style would break the policy.
htmx.config.wsReconnectDelay = (tries) => Math.min(250 * 2 ** tries, 5000) * (0.5 + Math.random());
on("htmx:wsOpen", ({ target }) => (target.dataset.state = "open"));
on("htmx:wsClose", ({ target, detail }) => {
  const retried = [1006, 1011, 1012, 1013].includes(detail.event.code);
  target.dataset.state = retried ? "lost" : "shut";
});

// An update replaces whole parts. What the person did to them carries over, by id.
const own = (element) => (element.matches("details") ? element.querySelector("summary") : element);
const scrollers = (element) => (element.matches(".fold") ? all("pre", element) : [element]);
function remember(root) {
  const kept = all(":is(details, textarea, a, .canvas, .log)[id], #budget", root).map((old) => ({
    old,
    focused: own(old) === document.activeElement,
    scrolls: scrollers(old).map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
  }));
  return () => {
    for (const { old, focused, scrolls } of kept) {
      const now = document.getElementById(old.id);
      if (!now || now === old) continue;
      if (old.matches("details")) now.open = old.open;
      if (old.matches("textarea, input")) {
        now.value = old.value;
        now.setSelectionRange(old.selectionStart, old.selectionEnd);
      }
      scrollers(now).forEach((box, index) => scrolls[index] && box.scrollTo(...scrolls[index]));
      if (focused) own(now).focus({ preventScroll: true });
    }
  };
}

// An open envelope follows its role. A closed one catches up when it is opened.
function follow() {
  for (const line of all("[open] > summary > [data-moved]")) {
    delete line.dataset.moved;
    htmx.trigger(line.parentNode.nextElementSibling, "moved");
  }
}
document.addEventListener("toggle", follow, true);

// A diagram's node opens its envelope here, if this page lists it, and else as a page.
on("click", (event) => {
  const address = event.target.closest(".diagram a")?.getAttribute("href");
  const envelope = document.getElementById(`envelope-${address?.split("/").at(-2)}`);
  if (!envelope || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  envelope.open = true;
  own(envelope).focus({ preventScroll: true });
  envelope.scrollIntoView({ block: "center" });
});

// A wide plan keeps the work in view, until the person scrolls it.
let placed = "0,0";
function showWork() {
  const flow = document.getElementById("flow");
  const box = flow?.querySelector(".node.busy")?.getBBox();
  const position = () => String([flow.scrollLeft, flow.scrollTop]);
  if (!box || position() !== placed) return;
  flow.scrollTo(box.x - (flow.clientWidth - box.width) / 2, box.y - flow.clientHeight / 2);
  placed = position();
}
showWork();

let restore;
on("htmx:beforeSwap", ({ detail }) => (restore = remember(detail.target)));
on("htmx:afterSwap", () => restore?.());
on("htmx:wsBeforeMessage", () => (restore = remember(document)));
on("htmx:wsAfterMessage", () => {
  restore();
  follow();
  showWork();
  document.title = document.querySelector("[data-title]")?.dataset.title ?? document.title;
});
