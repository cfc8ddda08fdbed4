// Suggests names after an @ in a textarea whose data-mentions names a datalist.
import { afterClick, all, on, one } from "./dom.js";

const menu = Object.assign(document.createElement("ul"), { id: "mention-menu", className: "suggestions", role: "listbox", ariaLabel: "People" });

/** @param {HTMLTextAreaElement} text */
const typedIn = (text) => /(?<![\w-])@([^\s@]{0,40})$/u.exec(text.value.slice(0, text.selectionStart))?.[1];

/**
 * @param {HTMLElement} text
 * @param {HTMLElement} [option] none closes the menu
 */
function highlight(text, option) {
  for (const each of all("li", menu)) each.ariaSelected = String(each === option);
  if (option) {
    text.setAttribute("aria-controls", menu.id);
    text.setAttribute("aria-activedescendant", option.id);
    text.after(menu);
    option.scrollIntoView({ block: "nearest" });
  } else {
    text.removeAttribute("aria-controls");
    text.removeAttribute("aria-activedescendant");
    menu.remove();
  }
}

/** @param {HTMLElement} option */
function choose(option) {
  const text = /** @type {HTMLTextAreaElement} */ (menu.previousElementSibling);
  text.setRangeText(`${option.dataset.name} `, text.selectionStart - (typedIn(text)?.length ?? 0), text.selectionStart, "end");
  highlight(text);
}

on("input", "[data-mentions]", (text) => {
  const typed = typedIn(/** @type {HTMLTextAreaElement} */ (text))?.toLowerCase();
  const people = /** @type {HTMLOptionElement[]} */ (all(`#${text.dataset.mentions} option`));
  const found = people.filter(({ value }) => typed !== undefined && ` ${value.toLowerCase()}`.includes(` ${typed}`)).slice(0, 6);
  menu.replaceChildren(...found.map((person, i) => {
    const option = Object.assign(document.createElement("li"), { id: `mention-${i}`, role: "option", textContent: person.label });
    option.dataset.name = person.value;
    return option;
  }));
  highlight(text, one("li", menu));
});

on("keydown", "[data-mentions]", (text, event) => {
  const options = all("li", menu);
  const at = options.findIndex((option) => option.ariaSelected === "true");
  if (!menu.isConnected || event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === "Tab") choose(options[at]);
  else if (event.key === "ArrowDown") highlight(text, options[(at + 1) % options.length]);
  else if (event.key === "ArrowUp") highlight(text, options.at(at - 1));
  else if (event.key === "Escape") highlight(text);
  else return;
  event.preventDefault();
});

on("mousedown", "#mention-menu li", (option, event) => {
  event.preventDefault(); // so that the text keeps its focus
  choose(option);
});

on("focusout", "[data-mentions]", (text) => afterClick(() => highlight(text)));
