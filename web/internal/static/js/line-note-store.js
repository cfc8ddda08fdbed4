// Keeps each question's notes on lines for as long as the tab is open, like other drafts.
import { allowLeaving, warnOfLeaving } from "./leaving.js";

/**
 * @typedef {object} LineNote
 * @property {string} key the attachment's id, the file's index and the line's index, with spaces between them
 * @property {string} place such as "cart/total.go, line 42"
 * @property {string} quote the line as it was shown
 * @property {string} text
 */

/** @type {Map<string, LineNote[]>} */
const byQuestion = new Map();

/** @param {string} question */
const storageKey = (question) => `line notes ${question}`;

/**
 * @param {string} question
 * @returns {LineNote[]}
 */
export function notesOf(question) {
  if (!byQuestion.has(question)) byQuestion.set(question, JSON.parse(sessionStorage.getItem(storageKey(question)) ?? "[]"));
  return byQuestion.get(question) ?? [];
}

/** @param {LineNote} note */
export const isWritten = (note) => note.text.trim() !== "";

/**
 * @param {string} question
 * @param {LineNote[]} notes
 */
export function setNotes(question, notes) {
  byQuestion.set(question, notes.toSorted((a, b) => a.key.localeCompare(b.key, "en", { numeric: true })));
  try {
    sessionStorage.setItem(storageKey(question), JSON.stringify(notesOf(question).filter(isWritten)));
    allowLeaving(byQuestion);
  } catch {
    warnOfLeaving(byQuestion); // storage is full, so only this page has the notes
  }
}

// A page that Back has restored may be older than the notes.
addEventListener("pageshow", ({ persisted }) => persisted && byQuestion.clear());
