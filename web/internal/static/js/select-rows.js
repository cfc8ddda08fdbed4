// Selects rows of the list: all of them, or with Shift a range.
import { all, emit, on, one } from "./dom.js";

const boxes = () => /** @type {HTMLInputElement[]} */ (all("#tasks [name=task]"));
/** @type {HTMLElement | undefined} */
let anchor;

function count() {
  const selected = boxes().filter((box) => box.checked).length;
  one("#selected")?.replaceChildren(`${selected} selected`);
  const every = document.getElementById("select-all");
  if (!(every instanceof HTMLInputElement)) return;
  every.checked = selected > 0 && selected === boxes().length;
  every.indeterminate = selected > 0 && !every.checked;
}

on("click", "#tasks input", (clicked, { shiftKey }) => {
  const rows = boxes();
  const ends = [anchor, clicked].map((box) => rows.findIndex((row) => row === box));
  const run = shiftKey && ends[0] >= 0 ? rows.slice(Math.min(...ends), Math.max(...ends) + 1) : [];
  for (const box of clicked.id === "select-all" ? rows : run) box.checked = /** @type {HTMLInputElement} */ (clicked).checked;
  // The rows are the bulk form's fields, so this is an edit of it.
  emit(rows[0], "input");
  anchor = clicked;
  count();
});

document.addEventListener("docket:updated", count);
