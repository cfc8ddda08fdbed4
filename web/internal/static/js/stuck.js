// Keeps the rows of what is stuck in their places on the screen, and ignores a tap on one that has just moved all the same.
// Only the overview loads this.
import { all, on, one } from "./dom.js";
import { reaction } from "./inbox.js";
import { toast } from "./toast.js";

/** @param {HTMLElement} row */
const topOf = (row) => row.getBoundingClientRect().top;

/**
 * Where each row was last seen on the screen.
 * @type {Map<HTMLElement, number>}
 */
let tops = new Map();
/** @type {WeakMap<Element, number>} */
const movedAt = new WeakMap();

function measure() {
  tops = new Map(all("#stuck .entry").filter((row) => row.checkVisibility()).map((row) => [row, topOf(row)]));
}

/** @type {Map<HTMLElement, number>} */
let heights = new Map();
/** @type {HTMLElement | undefined} */
let focusedRow;

on("docket:updating", "#overview", () => {
  heights = new Map(all("#stuck .entry:has(.mends)").map((row) => [row, row.getBoundingClientRect().height]));
  focusedRow = one("#stuck .entry:has(.mends :focus)");
  measure();
});

on("docket:updated", "#overview", () => {
  // A row stays as tall as it was when its receipt takes the place of its buttons.
  for (const row of all("#stuck .entry")) {
    if (!row.matches(".settled")) row.style.height = "";
    else if (heights.get(row)) row.style.height = `${heights.get(row)}px`;
  }
  holdInPlace();
  // The button that had the focus is gone. This keeps the keyboard's place, and has a screen reader read the receipt.
  if (focusedRow) one(".entry-receipt", focusedRow)?.focus({ preventScroll: true });
});

/**
 * Scrolls so that the first stuck row on the screen stays put, where a browser would hold one of the questions above it.
 * At the top of the page it does not, since that would hide the questions that arrive.
 */
function holdInPlace() {
  const [row, top = 0] = [...tops].find(([row, top]) => top >= 0 && top < innerHeight && row.checkVisibility()) ?? [];
  const shift = row ? topOf(row) - top : 0;
  if (scrollY > 0 && Math.abs(shift) >= 1) scrollBy(0, shift);
}

function noteMoves() {
  for (const [row, top] of tops) {
    if (Math.abs(topOf(row) - top) > 4) movedAt.set(row, performance.now());
  }
  measure();
}

// A "Not saved" note moves rows as an update does. What the person moves themselves is no surprise.
for (const overview of all("#overview")) new MutationObserver(noteMoves).observe(overview, { childList: true, characterData: true, subtree: true });
for (const type of ["scroll", "resize", "toggle"]) addEventListener(type, measure, true);
measure();

// inbox.js guards the buttons near the pointer, but a finger can land anywhere. The keyboard's clicks have no count.
addEventListener("click", (event) => {
  const row = event.target instanceof Element && event.target.closest("a, button")?.closest("#stuck .entry");
  if (!row || event.detail === 0 || performance.now() - (movedAt.get(row) ?? -Infinity) >= reaction) return;
  event.preventDefault();
  toast("The page changed under your pointer. Check the row, and press again.");
}, true);

// The rows wrap differently at another width. A phone's height changes as it scrolls, which is no reason to let go.
let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) for (const row of all("#stuck .settled")) row.style.height = "";
  width = innerWidth;
});
