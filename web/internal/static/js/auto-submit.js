// A form with data-auto is sent when it is changed. A change by keyboard waits for Enter or for the focus to leave,
// since every arrow, letter and digit on the way is a change too.
import { afterClick, on, one } from "./dom.js";
import { differs } from "./draft.js";
import { refreshAll } from "./live.js";
import { unsavedIn, withdraw } from "./save.js";
import { removeNote, showNote } from "./unsaved-note.js";

const forms = "form[method=post][data-auto]";
let keyIsDown = false;
/** Whether the last key that changed a field was Backspace or Delete. */
let erasing = false;
/** @type {HTMLElement | undefined} */
let waiting;

/** @param {HTMLElement} form */
function send(form) {
  waiting = undefined;
  if (!(form instanceof HTMLFormElement)) return;
  const date = /** @type {HTMLInputElement | undefined} */ (one("[type=date]", form));
  // Backspace erases only one part of a date, but whoever stops there means all of it.
  if (date?.validity.badInput && erasing) date.value = "";
  if (date && !date.validity.valid) return afterClick(() => refuseDate(form, date));
  one("[data-invalid]", form)?.remove();
  // Going back to the original value must be sent too, if another value may have reached the server meanwhile.
  const changed = differs(form) || form.ariaBusy || unsavedIn(form).length > 0;
  if (changed && form.checkValidity()) form.requestSubmit();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} date
 */
function refuseDate(form, date) {
  const text = `Not saved. ${date.validity.badInput ? "The date is incomplete, or does not exist." : "Give all four digits of the year."}`;
  const shown = one("[data-invalid] span", form);
  if (shown) return shown.replaceChildren(text);
  unsavedIn(form).forEach(withdraw);
  const discard = () => {
    form.reset();
    removeNote(note);
    refreshAll();
  };
  const note = showNote(form, text, { Discard: discard });
  note.dataset.invalid = "";
}

on("change", forms, (form) => (keyIsDown ? (waiting = form) : send(form)));

// A partly typed date in an empty field fires no change event, but must not look as if it were saved.
on("focusout", forms, (form, { target }) => {
  if (form === waiting || (target instanceof HTMLInputElement && target.validity.badInput)) send(form);
});

on("keydown", forms, (form, event) => {
  // Enter and Space open a list or a picker. A choice made there is final, so it is sent at once.
  keyIsDown = !["Enter", " "].includes(event.key) && !event.altKey;
  if (/^(\d|Backspace|Delete|Arrow(Up|Down))$/.test(event.key)) erasing = ["Backspace", "Delete"].includes(event.key);
  if (form !== waiting || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") /** @type {HTMLFormElement} */ (form).reset();
  send(form);
});

for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (keyIsDown = false));
