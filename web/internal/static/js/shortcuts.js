// The shortcuts that the help lists. None of them answers a question.
import { all, dialog, on, one, topLayer } from "./dom.js";
import { move } from "./move.js";
import { undoOffered } from "./request.js";
import { takeTurn } from "./turns.js";

const focusedIn = (/** @type {string} */ selector) => all(selector).find((element) => element.contains(document.activeElement));

/** @param {1 | -1} by */
function focusNext(by) {
  // On a board in rows, a column is a cell of each row.
  const column = focusedIn(".column")?.dataset.column;
  const stops = (column ? all(".column").filter((cell) => cell.dataset.column === column) : [topLayer()]).flatMap((part) => all("[data-stop]", part));
  const at = stops.findIndex((stop) => stop.closest(".card, .question, tr, li")?.contains(document.activeElement));
  (at < 0 ? stops[0] : stops[at + by])?.focus();
}

/**
 * @param {1 | -1} by
 * @param {string} selector of the columns that count
 */
function columnBeside(by, selector) {
  const here = focusedIn(".column");
  const columns = all(".column", here?.parentElement ?? document).filter((column) => column === here || column.matches(selector));
  return here ? columns[columns.indexOf(here) + by] : columns[0];
}

/** @param {1 | -1} by */
function focusColumn(by) {
  const row = all("[data-key]", focusedIn(".column")).findIndex((card) => card.contains(document.activeElement));
  const column = columnBeside(by, ":has([data-stop])");
  const stops = column ? all("[data-stop]", column) : [];
  stops[Math.max(0, Math.min(row, stops.length - 1))]?.focus();
}

let moving = Promise.resolve();

/**
 * Works out each move when the last is done, so that keys pressed in a row all count.
 * @param {(card: HTMLElement) => Parameters<typeof move>[1] | undefined} destination
 */
function queueMove(destination) {
  moving = moving.catch(() => {}).then(async () => {
    const card = focusedIn(".card[draggable=true]");
    const to = card && destination(card);
    if (!card || !to) return;
    await move(card, to);
    card.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

/** @param {1 | -1} by */
const sideways = (by) => queueMove(() => {
  const column = columnBeside(by, ":not(.folded, :has(h2 .icon-input_required))")?.dataset.column;
  return column ? { column, place: "top" } : undefined;
});

/** @param {1 | -1} by */
const upOrDown = (by) => queueMove((card) => {
  const cards = all("[data-key]", focusedIn(".column"));
  const key = cards[cards.indexOf(card) + by]?.dataset.key;
  return key ? { [by < 0 ? "before" : "after"]: key } : undefined;
});

/** @type {Record<string, () => void>} */
const anywhere = {
  "?": () => dialog("keys").showModal(),
  c: () => one("#new-task")?.click(),
  go: () => one("#overview-link")?.click(),
  gm: () => one("#my-tasks-link")?.click(),
  gi: () => one("#inbox-link")?.click(),
  gb: () => one("#board-link")?.click(),
  w: () => one("#watch", topLayer())?.click(),
  j: () => focusNext(1),
  k: () => focusNext(-1),
};

/** @type {Record<string, () => void>} */
const outsideDialogs = {
  "/": () => one("#open-palette")?.click(),
  f: () => one("#filters input")?.focus(),
  h: () => focusColumn(-1),
  l: () => focusColumn(1),
  H: () => sideways(-1),
  L: () => sideways(1),
  J: () => upOrDown(1),
  K: () => upOrDown(-1),
  m: () => one(".card:focus-within .mover")?.click(),
  x: () => one("tbody tr:focus-within input")?.click(),
};

const fields = "textarea, input:not([type=checkbox], [type=radio])";
let last = "";

on("keydown", "body:has(#keys-on:checked)", (_, event) => {
  const typing = event.target instanceof Element && event.target.matches(`select, ${fields}`);
  if (typing || event.ctrlKey || event.metaKey || event.altKey || one("#prompt[open], #keys[open], #palette[open]")) return;
  const act = anywhere[last === "g" ? last + event.key : event.key] ?? (topLayer() === document.body ? outsideDialogs[event.key] : undefined);
  last = event.key;
  if (!act) return;
  event.preventDefault();
  act();
});

on("keydown", "body", (_, event) => {
  const { key, code } = event;
  const isZ = /^[a-z]$/i.test(key) ? key.toLowerCase() === "z" : code === "KeyZ"; // a Korean or Russian layout has no z
  if (!isZ || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || one(`#prompt[open], :is(${fields}):focus`)) return;
  event.preventDefault();
  // A change shows before its reply brings the offer to undo it.
  const turn = takeTurn();
  turn.ready.then(() => undoOffered).then(() => import("./undo.js")).then(({ undoLatest }) => undoLatest(), () => {}).finally(turn.end);
});

on("click", "#show-keys", anywhere["?"]);

const enabled = document.getElementById("keys-on");
if (enabled instanceof HTMLInputElement) {
  enabled.checked = !localStorage.getItem("keys-off");
  enabled.addEventListener("change", () => localStorage.setItem("keys-off", enabled.checked ? "" : "yes"));
}
