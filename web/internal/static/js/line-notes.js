// Takes notes on the lines of a question's diff. Each note has two editors that show the same text: one under its line,
// and one in the answer's form, which is the one that is posted. See web/line_notes.go.
import { all, on, one } from "./dom.js";
import { isWritten, notesOf, setNotes } from "./line-note-store.js";

/** @typedef {import("./line-note-store.js").LineNote} LineNote */

const codeLine = ".diff-line:is(.added, .removed, .unchanged)";
const notable = `.question.open:has(form .line-notes) ${codeLine}`;

/** How many characters of a line a note quotes. */
const longestQuote = 200;

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} properties
 * @returns {HTMLElementTagNameMap[T]}
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {Element} inside */
const questionOf = (inside) => inside.closest(".question")?.getAttribute("data-question") ?? "";

/** @param {Element} line */
const keyOf = (line) => ["diff", "file", "line"].map((part) => line.closest(`[data-${part}]`)?.getAttribute(`data-${part}`)).join(" ");

/**
 * @param {HTMLElement} question
 * @param {string} key
 */
function findLine(question, key) {
  const [diff, file, line] = key.split(" ");
  return one(`[data-diff="${diff}"] [data-file="${file}"] [data-line="${line}"]`, question);
}

/** @param {Element | null | undefined} code whose hidden characters stay named */
const textOf = (code) => [...(code?.childNodes ?? [])].map((node) => (node.nodeName === "MARK" ? `‹${node.textContent}›` : node.textContent)).join("");

/**
 * @param {Element} line
 * @returns {LineNote}
 */
function blankNote(line) {
  const [before, after, sign] = all(":scope > span", line).map((cell) => cell.textContent);
  const path = textOf(line.closest(".diff-file")?.querySelector(".diff-path"));
  const characters = [...textOf(one("code", line))];
  const quote = (sign || " ") + characters.slice(0, longestQuote).join("") + (characters.length > longestQuote ? "…" : "");
  return { key: keyOf(line), place: after ? `${path}, line ${after}` : `${path}, removed line ${before}`, quote, text: "" };
}

/**
 * @param {LineNote} note
 * @param {boolean} listed whether it is for the form's list
 */
function makeEditor({ key, place, quote }, listed) {
  const editor = make("div", { className: "line-note" });
  editor.dataset.note = key;
  const text = make("textarea", { rows: 2, ariaLabel: `Note on ${place}`, placeholder: "What should change here?", dir: "auto", autocomplete: "off" });
  if (listed) {
    text.name = "line_note";
    editor.append(make("code", { textContent: place }), make("code", { className: "quote", textContent: quote }));
    for (const [name, value] of [["line_place", place], ["line_quote", quote]]) editor.append(make("input", { type: "hidden", name, value, autocomplete: "off" }));
  }
  editor.append(text, make("button", { type: "button", className: "button quiet small", textContent: "Remove", ariaLabel: `Remove the note on ${place}` }));
  return editor;
}

/**
 * Makes a question's editors match its notes. It changes nothing if they do, since every change calls it again.
 * @param {HTMLElement} question
 */
function show(question) {
  const id = questionOf(question);
  const list = one("form .line-notes", question) ?? one(".line-notes", question);
  if (!list) return;
  const answerable = question.matches(".open:has(form .line-notes)");
  if (!answerable) forgetSent(question);
  const notes = notesOf(id);
  const written = notes.filter(isWritten);

  /** @type {Set<Element>} */
  const wanted = new Set();
  /** @type {(previous: Element, note: LineNote, listed: boolean) => Element} */
  const placeAfter = (previous, note, listed) => {
    const selector = `[data-note="${note.key}"]`;
    const editor = one(selector, listed ? list : (previous.parentElement ?? question)) ?? makeEditor(note, listed);
    if (!editor.isConnected) previous.after(editor);
    const text = editor.querySelector("textarea");
    if (text && text.value !== note.text) text.value = note.text;
    wanted.add(editor);
    return editor;
  };
  let previous = list.children[0];
  for (const note of notes) {
    previous = placeAfter(previous, note, true);
    const line = answerable && findLine(question, note.key);
    if (line) placeAfter(line, note, false);
  }
  for (const editor of all(".line-note", question)) if (!wanted.has(editor)) editor.remove();
  for (const each of all(".line-notes", question)) each.hidden = each !== list || notes.length === 0;
  showCount(question, written.length);
  showButtons(question, answerable);
}

/**
 * Drops the notes that the question's answer holds. That is true however the answer's own reply fared.
 * @param {HTMLElement} question
 */
function forgetSent(question) {
  const [id, answer] = [questionOf(question), one(".answer-note", question)?.textContent ?? ""];
  const unsent = notesOf(id).filter((note) => isWritten(note) && !answer.includes(`${note.place}:\n> ${note.quote}\n${note.text.trim()}`));
  if (unsent.length < notesOf(id).length) setNotes(id, unsent);
}

/**
 * @param {HTMLElement} question
 * @param {number} count
 */
function showCount(question, count) {
  const effect = one(".line-notes-effect", question);
  const [label, words] = [effect && one("strong", effect), count === 1 ? "1 note on a line." : `${count} notes on lines.`];
  if (effect) effect.hidden = count === 0;
  if (label && label.textContent !== words) label.textContent = words;
}

/**
 * Gives each file one button, which the arrow keys move from line to line. One for each line would bury the form under tab stops.
 * @param {HTMLElement} question
 * @param {boolean} answerable
 */
function showButtons(question, answerable) {
  if (!answerable) return all(".add-note", question).forEach((button) => button.remove());
  for (const lines of all(".diff-lines", question).filter((each) => !each.querySelector(".add-note"))) {
    const first = lines.querySelector(`${codeLine}:not(.unchanged)`) ?? lines.querySelector(codeLine);
    if (first) buttonOn(first);
  }
}

/** @param {Element} line */
function buttonOn(line) {
  const { place, quote } = blankNote(line);
  line.parentElement?.querySelector(".add-note")?.remove();
  return line.appendChild(make("button", { type: "button", className: "add-note", ariaLabel: `Write a note on ${place}: ${quote}`, title: "Enter writes a note. ↑ and ↓ choose the line." }));
}

export function showLineNotes() {
  all(".question").forEach(show);
}

/**
 * @param {Element} inside
 * @param {(notes: LineNote[]) => LineNote[]} change
 */
function changeNotes(inside, change) {
  setNotes(questionOf(inside), change(notesOf(questionOf(inside))));
  showLineNotes();
}

// A mouse presses the margin, and so can still select code. A finger may tap anywhere on the line.
on("click", notable, (line, event) => {
  const onCode = event.target instanceof Element && event.target.closest("code");
  if (onCode && (event.pointerType !== "touch" || !getSelection()?.isCollapsed)) return;
  const note = blankNote(line);
  changeNotes(line, (notes) => (notes.some(({ key }) => key === note.key) ? notes : [...notes, note]));
  buttonOn(line);
  const text = line.nextElementSibling?.querySelector("textarea");
  text?.focus();
  text?.scrollIntoView({ block: "nearest" }); // focus alone leaves it behind the pinned buttons
});

/** @type {Record<string, number>} */
const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20 };

on("keydown", ".add-note", (button, event) => {
  const line = button.parentElement;
  if (!steps[event.key] || !line?.parentElement) return;
  event.preventDefault();
  const lines = all(codeLine, line.parentElement);
  const next = lines[Math.max(0, Math.min(lines.length - 1, lines.indexOf(line) + steps[event.key]))];
  buttonOn(next).focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});

on("input", ".line-note", (editor, { target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  changeNotes(editor, (notes) => notes.map((note) => (note.key === editor.dataset.note ? { ...note, text: target.value } : note)));
  target.scrollIntoView({ block: "nearest" }); // it grows with its text, and the pinned buttons with the first note
});

/**
 * Moves the focus out of a note: to its line, or from the list to the answer's own note.
 * @param {HTMLElement} editor
 * @param {boolean} remove
 */
function leave(editor, remove) {
  const line = editor.previousElementSibling;
  (line?.matches(codeLine) ? buttonOn(line) : one("textarea.note", editor.closest("form") ?? editor))?.focus();
  if (remove) changeNotes(editor, (notes) => notes.filter(({ key }) => key !== editor.dataset.note));
}

on("click", ".line-note button", (button) => leave(button.parentElement ?? button, true));

on("keydown", ".line-note", (editor, event) => {
  const done = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
  if (!done || event.isComposing) return;
  event.preventDefault(); // or Escape would close the panel too
  leave(editor, editor.querySelector("textarea")?.value.trim() === "");
});

addEventListener("pageshow", showLineNotes);
