import { front, one } from "./dom.js";
import { Outage, Trouble } from "./request.js";

const toasts = one("#toasts");

/**
 * Says something for a while, or until it is clicked.
 * @param {string | Node} content
 * @param {"refusal" | "news"} [tone]
 */
export function toast(content, tone = "refusal") {
  const note = Object.assign(document.createElement("p"), { className: `toast ${tone}` });
  note.append(content);
  note.addEventListener("click", () => setTimeout(() => note.remove()));
  setTimeout(() => note.remove(), tone === "news" ? 5000 : 15_000);
  surface();
  toasts?.replaceChildren(note);
  return note;
}

/** Behind a dialog, a toast could be neither seen nor heard. */
function surface() {
  if (toasts && toasts.parentNode !== front()) front().append(toasts);
}

document.addEventListener("close", surface, true);

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Trouble)) return;
  event.preventDefault();
  const note = toast(event.reason.message);
  if (event.reason instanceof Outage) document.addEventListener("docket:reached", () => note.remove(), { once: true });
});
