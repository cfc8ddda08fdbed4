// After Back, puts what was typed into the forms again. Chromium does so itself, but Firefox keeps nothing of a no-store page.
import { all, on } from "./dom.js";

const restorable = "form[method=post]:not([autocomplete=off]) :is(input, textarea, select):not([autocomplete=off], [type=hidden], [type=password], [type=file])";

/** Names each control by its form and its first content, so that text never returns to another question, or over somebody's change. */
function controls() {
  /** @type {Map<string, HTMLInputElement>} */
  const named = new Map();
  for (const control of /** @type {HTMLInputElement[]} */ (all(restorable))) {
    let name = JSON.stringify([control.form?.getAttribute("action"), control.name, control.getAttribute("value"), control.textContent]);
    while (named.has(name)) name += "+";
    named.set(name, control);
  }
  return [...named];
}

const key = () => `typed ${location.pathname}${location.search}`;

function save() {
  const typed = controls().flatMap(([name, { checked, defaultChecked, value, defaultValue, type }]) => {
    const [now, first] = type === "checkbox" || type === "radio" ? [checked, defaultChecked] : [value, defaultValue];
    return now === first ? [] : [[name, now]];
  });
  sessionStorage.removeItem(key());
  try {
    if (typed.length) sessionStorage.setItem(key(), JSON.stringify(Object.fromEntries(typed)));
  } catch {
    // Storage is full.
  }
}

addEventListener("pagehide", save);
on("submit", "form[action='/logout']", () => removeEventListener("pagehide", save));

if (/** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]).type === "back_forward") {
  const typed = JSON.parse(sessionStorage.getItem(key()) ?? "{}");
  for (const [name, control] of controls()) {
    if (typeof typed[name] === "boolean") control.checked = typed[name];
    else if (name in typed) control.value = typed[name];
  }
}
