// A draft is a form that holds something which the server does not have. Nothing overwrites or removes one.
import { all, on } from "./dom.js";
import { isNote } from "./unsaved-note.js";

/** @type {WeakMap<HTMLFormElement, "kept" | "released">} */
const marks = new WeakMap();

/** @param {Element} control */
function isChanged(control) {
  if (control.hasAttribute("data-view")) return false; // it only shows or hides a part of its form
  if (control instanceof HTMLSelectElement) {
    return control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
  }
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) return control.checked !== control.defaultChecked;
  if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) return control.value !== control.defaultValue;
  return false;
}

/** @param {HTMLFormElement} form */
export function differs(form) {
  return [...form.elements].some(isChanged);
}

/** @param {Node} node */
export function isDraft(node) {
  if (!(node instanceof HTMLFormElement) || node.method !== "post") return false;
  // A field that is set back while its other value is on its way does not differ, but must not show that value in between.
  return marks.get(node) === "kept" || (!marks.has(node) && (differs(node) || node.matches("[data-auto][aria-busy]")));
}

/** @param {Node} node */
export function holdsDraft(node) {
  return [node, ...(node instanceof Element ? all("form, .unsaved", node) : [])].some((each) => isDraft(each) || isNote(each));
}

/**
 * Marks a form as a draft. A refused form comes back with what was typed as its defaults, so it would look unchanged.
 * @param {HTMLFormElement} form
 */
export function keep(form) {
  marks.set(form, "kept");
}

/**
 * Lets the next update replace a form that was sent or discarded, unless the person types in it first.
 * @param {HTMLFormElement} form
 */
export function release(form) {
  marks.set(form, "released");
}

for (const type of /** @type {const} */ (["input", "change"])) {
  on(type, "input, select, textarea", (control) => {
    const { form } = /** @type {HTMLInputElement} */ (control);
    // A text field also fires a change when it is left, which is no new edit.
    if (form && marks.get(form) === "released" && (type === "input" || "auto" in form.dataset)) marks.delete(form);
  });
}
