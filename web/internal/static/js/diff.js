// Shows what an edit of an action changes, word by word, as it is typed.
import { all, on, one } from "./dom.js";

/** @typedef {["span" | "del" | "ins", string]} Piece */

/** Past this many pairs of words, the changed stretch is shown as replaced whole, so that typing stays quick. */
const mostPairs = 1_000_000;

/** @param {string} text */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? [];

/**
 * @param {string[]} a
 * @param {string[]} b
 * @returns {Piece[]}
 */
function compare(a, b) {
  if (a.length * b.length > mostPairs) return [["del", a.join("")], ["ins", b.join("")]];
  // shared[i][j] is the length of the longest run of words, with gaps, that a from i and b from j have in common.
  const shared = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) shared[i][j] = a[i] === b[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
  }
  /** @type {Piece[]} */
  const pieces = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const tag = a[i] === b[j] ? "span" : i < a.length && (j === b.length || shared[i + 1][j] >= shared[i][j + 1]) ? "del" : "ins";
    const word = tag === "ins" ? b[j++] : a[i++];
    if (tag === "span") j++;
    const last = pieces.at(-1);
    if (last?.[0] === tag) last[1] += word;
    else pieces.push([tag, word]);
  }
  return pieces;
}

/**
 * @param {string} before
 * @param {string} after
 * @returns {Piece[]}
 */
function diff(before, after) {
  const [a, b] = [wordsOf(before), wordsOf(after)];
  let [head, tail] = [0, 0];
  const most = Math.min(a.length, b.length);
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const middle = compare(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
  return [["span", a.slice(0, head).join("")], ...middle, ["span", a.slice(a.length - tail).join("")]];
}

/** @param {string} text */
function reveal(text) {
  const code = (/** @type {string} */ hidden) => `‹U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
  // A selector after an emoji, and a joiner between two, are part of the picture.
  return text.replace(/(?![ \n\t]|(?<=\p{ExtPict})\uFE0F|(?<=\p{ExtPict}(?:\p{EMod}|\uFE0F)?)\u200D\p{ExtPict})[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu, code);
}

/** @param {HTMLElement} section */
function show(section) {
  const [editor, changes] = [section.querySelector("textarea"), one(".changes", section)];
  if (!editor || !changes) return;
  const original = changes.dataset.original ?? editor.defaultValue;
  changes.hidden = editor.value === original;
  const pieces = diff(original, editor.value).filter(([, text]) => text);
  one("pre", changes)?.replaceChildren(...pieces.map(([tag, text]) =>
    tag === "span" ? reveal(text) : Object.assign(document.createElement(tag), { textContent: reveal(text) })));
}

on("input", ".question .editor", show);
on("docket:refused", ".question form", (form) => all(".editor", form).forEach(show));
// After Back, the browser puts an edit back into its field.
addEventListener("pageshow", () => all(".question .editor").forEach(show));
// Another approver's edit changes what this one is compared with.
on("docket:updated", "[data-live]", (region) => all(".question .editor", region).forEach(show));
