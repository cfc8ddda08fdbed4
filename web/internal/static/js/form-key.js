// The server applies a post once for each key. A retry keeps its key, and a new submission gets a new one. See web/idempotency.go.
import { all, one } from "./dom.js";

export const keyName = "form_key";
const keyField = `input[name=${keyName}]`;

// crypto.randomUUID would need HTTPS.
export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

/** @param {Node} node */
export const isKeyField = (node) => node instanceof Element && node.matches(keyField);

/**
 * @param {HTMLFormElement} form
 * @param {string} key for the form's next post. It is saved with a draft, so it outlives a reload.
 */
export function setKey(form, key) {
  one(keyField, form)?.setAttribute("value", key);
}

// Somebody who has seen a form's result and comes Back means to send it anew.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const field of all(keyField)) field.setAttribute("value", newKey());
});
