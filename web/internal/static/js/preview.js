// Switches a Markdown field between what is typed and how the server will show it. finders.js loads this on first use.
import { all, one } from "./dom.js";
import { refusalIn, request, UserError } from "./request.js";

/**
 * Each box's latest request, so that a slow reply never replaces a newer one.
 * @type {WeakMap<HTMLElement, Promise<unknown>>}
 */
const asked = new WeakMap();

/** @param {HTMLElement} button Write or Preview */
export function press(button) {
  const box = /** @type {HTMLElement} */ (button.closest(".previewable"));
  const shown = show(box, button.dataset.preview === "true");
  box.querySelector("textarea")?.focus();
  return shown;
}

/**
 * @param {HTMLElement} box
 * @param {boolean} previewing
 */
async function show(box, previewing) {
  const [field, preview] = [box.querySelector("textarea"), one(".previewed", box)];
  if (!field || !preview) return;
  for (const button of all("[data-preview]", box)) button.ariaPressed = String(button.dataset.preview === String(previewing));
  // The same height keeps the form's buttons where they were.
  if (!field.hidden) preview.style.minHeight = `${field.offsetHeight}px`;
  field.hidden = previewing;
  preview.hidden = !previewing;
  preview.replaceChildren();
  asked.delete(box);
  if (!previewing) return;
  const rendering = render(box.dataset.address ?? "", field.value);
  asked.set(box, rendering);
  const shown = await rendering;
  if (asked.get(box) !== rendering) return;
  preview.replaceChildren(...shown);
  // Following a link must not leave the unsent text behind.
  for (const link of preview.querySelectorAll("a")) link.target = "_blank";
}

/**
 * @param {string} address
 * @param {string} text
 * @returns {Promise<(Node | string)[]>}
 */
async function render(address, text) {
  try {
    const reply = await request(address, { body: new URLSearchParams({ text }), signal: AbortSignal.timeout(30_000) });
    return reply.status === 200 ? [...reply.page.body.childNodes] : [refusalIn(reply)];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}

// A browser cannot point at a hidden field that is empty, and the next comment starts in Write.
for (const type of ["invalid", "submit"]) {
  document.addEventListener(type, ({ target }) => {
    const form = target instanceof Element && target.closest("form");
    if (form) for (const box of all(".previewable", form)) show(box, false);
  }, true);
}
