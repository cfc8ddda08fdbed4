// The "Not saved" note beside a change that has not reached the server. Live updates leave it in place.
import { one } from "./dom.js";

/** @param {Node} node */
export const isNote = (node) => node instanceof Element && node.matches(".unsaved");

/**
 * @param {HTMLElement} place
 * @param {string} text
 * @param {Record<string, () => void>} [actions] by their buttons' labels. A note without any only reports progress.
 */
export function showNote(place, text, actions) {
  const note = Object.assign(document.createElement("div"), { className: "unsaved", role: actions ? "alert" : "status" });
  note.append(Object.assign(document.createElement("span"), { textContent: text }));
  const buttons = note.appendChild(document.createElement("div"));
  for (const [label, act] of Object.entries(actions ?? {})) {
    buttons.append(Object.assign(document.createElement("button"), { type: "button", className: "button small", textContent: label, onclick: act }));
  }
  place.append(note);
  return note;
}

/**
 * Somebody who pressed its button by keyboard keeps their place.
 * @param {HTMLElement} note
 */
export function removeNote(note) {
  const place = one(":focus-visible", note) && note.parentElement;
  note.remove();
  if (place) one("a, select, textarea, input:not([type=hidden]), button:enabled", place)?.focus();
}
