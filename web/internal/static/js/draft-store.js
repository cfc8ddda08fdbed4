// Keeps an unsent comment, edit, new task, list of starts or project setting through a reload or a visit to another page, for as long as the tab is open.
// Answers are not kept: an edit of an action must never be restored, and then approved, without the person noticing.
import { all, on } from "./dom.js";
import { isDraft } from "./draft.js";

const forms = "#comment, #editor, #project-settings, #prompt-form[data-keep-draft]";
const fields = "textarea, input[type=text], input[type=hidden]";

/** @param {Element} form */
const keyOf = (form) => `draft ${form.getAttribute("action")}`;

/** @param {Element} form */
const fieldsOf = (form) => /** @type {HTMLInputElement[]} */ (all(fields, form));

/**
 * The fields to store. One that was not edited is left out, so that a reload shows other people's changes to it.
 * @param {Element} form
 */
function typedIn(form) {
  const typed = new URLSearchParams(fieldsOf(form).map(({ name, value }) => [name, value]));
  for (const name of [...typed.keys()].filter((each) => typed.get(each) === typed.get(`seen_${each}`))) {
    typed.delete(name);
    typed.delete(`seen_${name}`);
  }
  return typed;
}

/** @param {Element} form one that was sent or discarded */
export function forget(form) {
  sessionStorage.removeItem(keyOf(form));
}

export function restore() {
  for (const form of all(forms).filter((each) => !isDraft(each))) {
    const saved = new URLSearchParams(sessionStorage.getItem(keyOf(form)) ?? "");
    for (const field of fieldsOf(form)) field.value = saved.get(field.name) ?? field.value;
  }
}

on("input", forms, (form) => {
  forget(form);
  try {
    if (isDraft(form)) sessionStorage.setItem(keyOf(form), String(typedIn(form)));
  } catch {
    // Storage is full, and the text is still in the page.
  }
});

on("submit", "#project-settings", forget); // a script sends the others, and forgets them once they are saved
on("submit", "form[action='/logout']", () => sessionStorage.clear());
document.addEventListener("docket:updated", restore);
restore();
