// Keeps each row of what is stuck as tall as it was when its receipt takes the place of its buttons, so that the rows below stay put.
// Only the overview loads this.
import { all, on, one } from "./dom.js";

/** @type {Map<HTMLElement, number>} */
let heights = new Map();
/** @type {HTMLElement | undefined} */
let focusedRow;

on("docket:updating", "#overview", () => {
  heights = new Map(all("#stuck .entry:has(.mends)").map((row) => [row, row.getBoundingClientRect().height]));
  focusedRow = one("#stuck .entry:has(.mends :focus)");
});

on("docket:updated", "#overview", () => {
  for (const row of all("#stuck .entry")) {
    if (!row.matches(".settled")) row.style.height = "";
    else if (heights.get(row)) row.style.height = `${heights.get(row)}px`;
  }
  // The button that had the focus is gone. This keeps the keyboard's place, and has a screen reader read the receipt.
  if (focusedRow) one(".entry-receipt", focusedRow)?.focus({ preventScroll: true });
});

// The rows wrap differently at another width. A phone's height changes as it scrolls, which is no reason to let go.
let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) for (const row of all("#stuck .settled")) row.style.height = "";
  width = innerWidth;
});
