// A link with data-prompt leads to a page that is one form. This shows the form in a dialog instead.
import { all, dialog, on, one, onLink } from "./dom.js";
import { isStrayClick } from "./double-click.js";
import { holdsDraft } from "./draft.js";
import { restore } from "./draft-store.js";
import { refusalIn, request, UserError } from "./request.js";

/**
 * Forms that were closed unsent, by where they post, so that a stray Escape loses nothing.
 * @type {Map<string | null, HTMLElement>}
 */
const unsent = new Map();

/**
 * Gives the unsent form, or if its task has changed since, the fresh one with the text that was typed.
 * @param {HTMLElement} earlier
 * @param {HTMLElement} fresh
 */
function resumed(earlier, fresh) {
  const [before, now] = [earlier, fresh].map((form) => one("[name=seen_task]", form)?.getAttribute("value"));
  if (before === now) return earlier;
  for (const field of /** @type {HTMLInputElement[]} */ (all("textarea, input[type=text]", fresh))) {
    field.value = /** @type {HTMLInputElement | undefined} */ (one(`#${field.id}`, earlier))?.value ?? "";
  }
  return fresh;
}

/**
 * @param {Document} page
 * @returns {boolean} whether it had such a form
 */
export function showPrompt(page) {
  const fresh = one("#prompt-form", page);
  if (!fresh) return false;
  const earlier = unsent.get(fresh.getAttribute("action"));
  const form = earlier && holdsDraft(earlier) && !one("[role=alert]", fresh) ? resumed(earlier, fresh) : fresh;
  unsent.set(form.getAttribute("action"), form);
  dialog("prompt").querySelector("form")?.remove();
  dialog("prompt").prepend(form);
  restore();
  if (!dialog("prompt").open) dialog("prompt").showModal();
  one("[autofocus], input:not([type=hidden]), button:enabled:not([data-preview])", form)?.focus();
  return true;
}

onLink("a[data-prompt]", async (link) => {
  const reply = await request(link.href);
  if (!showPrompt(reply.page)) throw new UserError(refusalIn(reply));
});

on("click", "dialog [data-close]", (control, event) => {
  event.preventDefault();
  control.closest("dialog")?.close();
});

// On the press, so that selecting text and letting go outside does not close it.
on("pointerdown", "dialog", (element, event) => {
  if (isStrayClick(event)) return; // the first click opened it
  const { target, clientX: x, clientY: y } = event;
  const box = element.getBoundingClientRect();
  if (target === element && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog(element.id).close();
});
