// Suggests names after an @ in a textarea whose data-mentions names a datalist.
import { afterClick, all, on } from "./dom.js";
import { isComposing, itemOf, Listbox, matching } from "./listbox.js";

const list = new Listbox("mention-menu", "People", choose);

/** @param {HTMLTextAreaElement} text */
const typedIn = (text) => /(?<![\w-])@([^\s@]{0,40})$/u.exec(text.value.slice(0, text.selectionStart))?.[1];

function close() {
  list.show(list.field, []);
  list.element.remove();
}

/** @param {import("./listbox.js").Item} person */
function choose({ value }) {
  const text = /** @type {HTMLTextAreaElement} */ (list.field);
  text.setRangeText(`${value} `, text.selectionStart - (typedIn(text)?.length ?? 0), text.selectionStart, "end");
  close();
}

/** @param {Element | null} text */
function suggest(text) {
  if (!(text instanceof HTMLTextAreaElement) || !text.dataset.mentions) return;
  const typed = typedIn(text);
  const people = /** @type {HTMLOptionElement[]} */ (all(`#${text.dataset.mentions} option`));
  const found = typed === undefined ? [] : matching(people.map(itemOf), typed, true).slice(0, 6);
  if (!found.length) return close();
  text.after(list.element);
  list.show(text, found, found[0]);
  list.element.scrollIntoView({ block: "nearest" });
}

on("input", "[data-mentions]", suggest);

// This captures, so that Escape closes the list and not the form around it.
addEventListener("keydown", (event) => {
  if (event.target !== list.field || !list.selected || isComposing(event) || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === "Tab") choose(list.selected);
  else if (event.key === "Escape") close();
  else if (!list.move(event)) return;
  event.preventDefault();
}, true);

on("focusout", "[data-mentions]", () => afterClick(close));

suggest(document.activeElement); // an @ may have been typed while this script was fetched
