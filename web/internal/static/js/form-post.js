// One sending of a quick form, and what both quick-forms.js and form-result.js do with its fields.
import { emit } from "./dom.js";
import { release } from "./draft.js";
import { forget } from "./draft-store.js";
import { keyName } from "./form-key.js";

/**
 * One sending of a form.
 * @typedef {object} Post
 * @property {HTMLFormElement} form
 * @property {Element | null} place the named element around it, which stays if a live update removes the form before the reply comes
 * @property {HTMLElement | null} submitter
 * @property {string} label the submitter's, which a live update may change
 * @property {FormData | URLSearchParams} body
 * @property {string} content the body without its key, to compare
 * @property {string} left the form's content just after it was sent, to tell whether it has been edited since
 * @property {HTMLInputElement} [entry] the field that was emptied
 * @property {string} typed what was in that field
 * @property {URLSearchParams[]} [earlier] the versions sent before it, if its form adds something each time
 * @property {ReturnType<typeof import("./pending-forms.js").pendingOf>} pending what the page shows of it meanwhile
 * @property {boolean} inFields whether it was not saved, and the form's fields still show it
 */

export const textField = "textarea, input[type=text]";

/** @param {FormData} data */
export function contentOf(data) {
  const fields = [...data].filter(([name]) => name !== keyName);
  return JSON.stringify(fields.map(([name, value]) => [name, value instanceof File ? value.size && [value.name, value.size, value.lastModified] : value]));
}

/**
 * @param {HTMLInputElement} entry
 * @param {string} value
 */
export function fill(entry, value) {
  entry.value = value;
  emit(entry, "input");
}

/** @param {HTMLFormElement} form one whose content was saved or discarded */
export function dropDraft(form) {
  release(form);
  forget(form);
}
