import { one, topLayer } from "./dom.js";
import { Outage, UserError } from "./request.js";

const toasts = one("#toasts");

/**
 * Shows a message for a few seconds, or until it is clicked.
 * @param {string | Node} content
 * @param {"refusal" | "news"} [tone]
 */
export function toast(content, tone = "refusal") {
  const note = Object.assign(document.createElement("p"), { className: `toast ${tone}` });
  note.append(content);
  note.addEventListener("click", () => setTimeout(() => note.remove()));
  setTimeout(() => note.remove(), tone === "news" ? 5000 : 15_000);
  return showToast(note);
}

/** @param {HTMLElement} note takes the place of any other toast */
export function showToast(note) {
  moveToTopLayer();
  toasts?.replaceChildren(note);
  return note;
}

/** Behind a dialog, a toast could be neither seen nor heard. */
function moveToTopLayer() {
  if (toasts && toasts.parentNode !== topLayer()) topLayer().append(toasts);
}

document.addEventListener("close", moveToTopLayer, true);

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof UserError)) return;
  event.preventDefault();
  const note = toast(event.reason.message);
  if (event.reason instanceof Outage) document.addEventListener("docket:reached", () => note.remove(), { once: true });
});
