// No column of a question's table may lie out of sight, so the stylesheet lets words break to make it fit.
// This keeps words whole instead, and if the columns are then too wide, shows each row as a list of its cells under their headings.
import { all, one } from "./dom.js";

/**
 * The width for which each table was last fitted.
 * @type {WeakMap<Element, number>}
 */
const widths = new WeakMap();

const observer = new ResizeObserver((entries) => {
  // Changing a table's size from here would be an error.
  requestAnimationFrame(() => entries.forEach(({ target }) => fit(/** @type {HTMLElement} */ (target))));
});

/** @param {HTMLElement} table */
function fit(table) {
  if (!table.clientWidth || widths.get(table) === table.clientWidth) return;
  widths.set(table, table.clientWidth);
  table.dataset.fit = "columns";
  if (table.scrollWidth <= table.clientWidth || !one("td", table)) return;
  table.dataset.fit = "list";
  const headings = all("th", table);
  for (const row of all("tbody tr", table)) all("td", row).forEach((cell, i) => (cell.dataset.heading = headings[i]?.textContent ?? ""));
}

export function fitTables() {
  for (const table of all(".question .prose table")) {
    fit(table);
    observer.observe(table);
  }
}
