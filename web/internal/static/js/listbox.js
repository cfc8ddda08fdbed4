// The list under a field that filters it, for Ctrl+K, the pickers and mentions. The focus stays in the field, as in ARIA's combobox.

/**
 * @typedef {object} Item
 * @property {string} value is unique in its list
 * @property {string} label
 * @property {string} [name] the part of the label that a namesake would share
 * @property {string} [hint] is shown after the label, and matched too
 * @property {string} [group] the heading above it
 * @property {Element} [mark] goes before the label
 * @property {Element} [status] goes at the end
 */

const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("../listbox.css", import.meta.url).href });
await new Promise((done) => {
  styles.onload = styles.onerror = done;
  document.head.append(styles);
});

/**
 * Drops case, accents and marks of direction. Korean syllables come apart, so that a half-typed one matches.
 * @param {string} text
 */
export const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f\u2066-\u2069]/g, "").toLowerCase().trim();

/**
 * Keeps the items that hold every typed word. An exact name comes first, then a name's start, then the starts of words.
 * @template {Item} T
 * @param {T[]} items
 * @param {string} typed
 * @param {boolean} [atStarts] leaves out those that hold it only inside a word
 */
export function matching(items, typed, atStarts = false) {
  const query = fold(typed);
  if (!query) return items;
  const words = query.split(/\s+/);
  /** @type {T[][]} */
  const ranks = [[], [], [], []];
  for (const item of items) {
    const name = fold(item.name ?? item.label);
    const text = ` ${fold(`${item.label} ${item.hint ?? ""}`)}`;
    if (!words.every((word) => text.includes(word))) continue;
    ranks[[name === query, name.startsWith(query), words.every((word) => text.includes(` ${word}`)), true].indexOf(true)].push(item);
  }
  return ranks.slice(0, atStarts ? 3 : 4).flat();
}

let composedAt = -Infinity;
addEventListener("compositionend", (event) => (composedAt = event.timeStamp), true);

/**
 * Whether a key is an input method's. After a Korean syllable, browsers send the Enter that ended it once more, as an ordinary key.
 * @param {KeyboardEvent} event
 */
export function isComposing(event) {
  const echo = event.key === "Enter" && !event.isComposing && Math.abs(event.timeStamp - composedAt) < 30;
  if (echo) event.preventDefault(); // or it would send the form
  return echo || event.isComposing || event.keyCode === 229;
}

/**
 * @param {string} className
 * @param {string} [text]
 */
export const span = (className, text = "") => Object.assign(document.createElement("span"), { className, textContent: text });

/**
 * Reads an option, with the avatar or colour that the server gave it.
 * @param {HTMLOptionElement} option
 * @returns {Item}
 */
export function itemOf({ value, label, dataset }) {
  const mark = dataset.mark ? span(dataset.mark) : undefined;
  if (mark) mark.ariaHidden = "true";
  if (mark && dataset.initials) mark.dataset.initials = dataset.initials;
  return { value, label: label || value, name: dataset.name, mark };
}

/** @template {Item} T */
export class Listbox {
  /** @type {T[]} */
  items = [];
  /** @type {T | undefined} */
  selected;
  /** @type {HTMLElement | undefined} */
  field;
  /** @type {HTMLElement[]} */
  #rows = [];
  /** @type {T | undefined} */
  #pressed;

  /**
   * @param {string} id
   * @param {string} label
   * @param {(item: T) => void} choose
   */
  constructor(id, label, choose) {
    this.element = Object.assign(document.createElement("ul"), { id, className: "listbox", role: "listbox", ariaLabel: label, hidden: true });
    const itemAt = (/** @type {Event} */ { target }) => this.items[this.#rows.findIndex((row) => row.contains(/** @type {Node} */ (target)))];
    this.element.addEventListener("pointermove", (event) => {
      // Rows that arrive under a resting mouse must not take the selection.
      if (event.pointerType === "mouse" && (event.movementX || event.movementY) && itemAt(event)) this.select(itemAt(event));
    });
    this.element.addEventListener("mousedown", (event) => {
      event.preventDefault(); // so that the field keeps its focus
      this.#pressed = itemAt(event);
    });
    // What counts is the row that was pressed, since a reply may put another there before the release.
    this.element.addEventListener("click", (event) => {
      const item = event.detail ? this.#pressed : itemAt(event);
      this.#pressed = undefined;
      if (item) choose(item);
    });
  }

  /**
   * @param {HTMLElement | undefined} field
   * @param {T[]} items
   * @param {T} [selected]
   */
  show(field, items, selected) {
    this.field = field;
    this.items = items;
    this.#rows = items.map((item, i) => {
      const row = Object.assign(document.createElement("li"), { id: `${this.element.id}-${i}`, role: "option" });
      const label = Object.assign(span("clipped", item.label), { dir: "auto" });
      const hint = item.hint && Object.assign(span("hint clipped", item.hint), { dir: "auto" });
      row.append(item.mark ?? "", label, hint ?? "", item.status ?? "");
      return row;
    });
    this.element.replaceChildren(...items.flatMap(({ group }, i) => {
      if (!group || group === items[i - 1]?.group) return [this.#rows[i]];
      return [Object.assign(document.createElement("li"), { className: "heading", ariaHidden: "true", textContent: group }), this.#rows[i]];
    }));
    this.element.hidden = items.length === 0;
    this.select(selected);
    this.#reveal();
  }

  /**
   * Shows newer items without moving the selection. The selected item stays in its place even if the new ones lack it.
   * @param {T[]} items
   * @param {T} [otherwise] is selected if nothing was
   */
  update(items, otherwise) {
    const { selected } = this;
    if (!selected) return this.show(this.field, items, otherwise);
    const same = items.find((item) => item.value === selected.value);
    this.show(this.field, same ? items : items.toSpliced(this.items.indexOf(selected), 0, selected), same ?? selected);
  }

  /** @param {T | undefined} item */
  select(item) {
    this.selected = item;
    this.#rows.forEach((row, i) => (row.ariaSelected = String(this.items[i] === item)));
    this.describe();
  }

  /** Tells the field about the list. It changes only what differs, so that an observer of the field can call it. */
  describe() {
    const { field, element, selected } = this;
    const attributes = {
      "aria-controls": element.hidden ? null : element.id,
      "aria-activedescendant": selected ? this.#rows[this.items.indexOf(selected)].id : null,
      // A textarea cannot have this role.
      ...(field instanceof HTMLInputElement && { role: "combobox", "aria-autocomplete": "list", "aria-expanded": String(!element.hidden) }),
    };
    for (const [name, value] of Object.entries(attributes)) {
      if (value === null) field?.removeAttribute(name);
      else if (field?.getAttribute(name) !== value) field?.setAttribute(name, value);
    }
  }

  /**
   * Moves the selection if a key is an arrow, and reports whether it was.
   * @param {KeyboardEvent} event
   */
  move(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return false;
    event.preventDefault();
    const at = this.selected ? this.items.indexOf(this.selected) + by : Math.min(by, 0);
    this.select(this.items.at(at % this.items.length));
    this.#reveal();
    return true;
  }

  #reveal() {
    const at = this.selected ? this.items.indexOf(this.selected) : 0;
    if (at > 0) this.#rows[at].scrollIntoView({ block: "nearest" });
    else this.element.scrollTop = 0;
  }
}
