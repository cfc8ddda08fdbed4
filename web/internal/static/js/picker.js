// Gives a control with data-picker a list that filters as you type. The control stays the one that its form sends.
//
//   <select data-picker="person">                 any menu, which opens with a field of its own
//   <input data-picker="label" list="ID">         labels between commas, from a datalist; data-existing offers no new one
//   <input data-picker="task" data-project="WEB"> a task's key, found on the server
//
// data-except lists values to leave out, one a line. A choice fires input and change, and sends a form with data-repeat.
// The list is outside every live region, so an update cannot remove it.
import { fold, isComposing, itemOf, Listbox, matching, span } from "./listbox.js";
import { TaskSearch } from "./task-search.js";

/** @typedef {import("./listbox.js").Item} Item */
/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

const mostRows = 100;
const lastLabel = /[^,，、،]*$/;
const wholeKey = /^[a-z][a-z0-9]*-\d+$/;

const list = new Listbox("picker-list", "Choices", choose);
const search = new TaskSearch();
const filter = Object.assign(document.createElement("input"), { type: "text", dir: "auto", autocomplete: "off", spellcheck: false, placeholder: "Type to filter" });
const status = Object.assign(document.createElement("p"), { className: "list-status", role: "status" });
const popup = Object.assign(document.createElement("div"), { id: "picker", className: "picker", popover: "manual" });
popup.append(filter, list.element, status);

/**
 * The control whose list is open.
 * @type {Control | undefined}
 */
let control;
/** Whether Enter was pressed before the tasks for the typed words came. */
let enterWaits = false;

/** @type {WeakMap<HTMLInputElement, string>} */
const datalists = new WeakMap();
/** A live update takes away the attributes that the server did not send. */
const updates = new MutationObserver(([{ target }]) => target === list.field && upgrade(/** @type {HTMLInputElement} */ (target)));

/** @param {EventTarget | null} target */
const pickerAt = (target) => (target instanceof HTMLElement && target.matches("[data-picker]") ? /** @type {Control} */ (target) : undefined);

/** @param {HTMLInputElement} input */
function upgrade(input) {
  // The browser would show its own list over this one.
  const datalist = input.getAttribute("list");
  if (datalist) datalists.set(input, datalist);
  input.removeAttribute("list");
  if (list.field !== input) list.show(input, []);
  list.describe();
  updates.disconnect();
  updates.observe(input, { attributes: true });
}

/**
 * @param {Control} target
 * @param {string} [typed]
 */
function open(target, typed = "") {
  close();
  control = target;
  const isMenu = target instanceof HTMLSelectElement;
  filter.hidden = !isMenu;
  filter.value = typed;
  filter.ariaLabel = list.element.ariaLabel = target.ariaLabel ?? target.labels?.[0]?.textContent ?? "Choices";
  popup.dataset.kind = target.dataset.picker;
  (target.closest("dialog, main") ?? document.body).append(popup);
  popup.showPopover();
  place();
  if (isMenu) filter.focus({ preventScroll: true });
  refill();
}

function close() {
  const was = control;
  if (!was) return;
  control = undefined;
  search.cancel();
  list.show(list.field, []);
  status.textContent = "";
  if (document.activeElement === filter) was.focus({ preventScroll: true });
  popup.remove();
}

/**
 * @param {HTMLElement} element
 * @param {string} typed in a menu, before this script came
 */
export function start(element, typed) {
  const target = pickerAt(element);
  if (!target || target === control) return;
  if (target instanceof HTMLInputElement && showsStored(target)) target.select();
  open(target, typed.trimStart());
}

/** Puts the list on the roomier side of its control, clear of a phone's keyboard. */
function place() {
  if (!control || !visualViewport) return;
  const gap = 4;
  const box = control.getBoundingClientRect();
  const [first, last] = [visualViewport.offsetTop, visualViewport.offsetTop + visualViewport.height];
  const [top, bottom] = [Math.min(box.top, last) - gap, Math.max(box.bottom, first) + gap];
  const downwards = last - bottom >= Math.min(280, top - first);
  popup.style.top = `${downwards ? bottom : top}px`;
  popup.style.translate = downwards ? "" : "0 -100%";
  popup.style.maxHeight = `${Math.min(340, (downwards ? last - bottom : top - first) - 2 * gap)}px`;
  popup.style.left = `${Math.max(2 * gap, Math.min(box.left, document.documentElement.clientWidth - popup.offsetWidth - 2 * gap))}px`;
}

/** @param {Control} from */
function typedIn(from) {
  if (from instanceof HTMLSelectElement) return filter.value.trim();
  if (from.dataset.picker === "label") return lastLabel.exec(from.value)?.[0].trim() ?? "";
  return showsStored(from) ? "" : from.value.trim();
}

/**
 * Whether a field that saves itself, such as a task's parent, still holds what is stored.
 * @param {HTMLInputElement} input
 */
const showsStored = (input) => Boolean(input.form?.hasAttribute("data-auto")) && input.value === input.defaultValue;

/**
 * Whether a field for a task holds words, and not a key, an id or an address. Words wait for a choice, and are never sent.
 * @param {HTMLInputElement} input
 */
function holdsWords(input) {
  const typed = fold(input.value);
  return input.dataset.picker === "task" && typed !== "" && !wholeKey.test(typed) && !/^https?:|^[0-9a-f]{32}$/.test(typed);
}

/** @param {Control} from */
const leftOut = (from) => (from.dataset.except ?? "").split("\n").filter(Boolean).map(fold);

/**
 * What a menu or a datalist offers for the typed text.
 * @param {Control} from
 * @returns {Item[]}
 */
function offeredBy(from) {
  const typed = typedIn(from);
  if (from instanceof HTMLSelectElement) {
    const items = [...from.options].map((option) => {
      const item = { ...itemOf(option), status: option.selected ? Object.assign(span("tick", "✓"), { ariaHidden: "true" }) : undefined };
      // The first option of a filter is its name, which would read oddly in a list.
      return option.index === 0 && from.dataset.none ? { ...item, label: from.dataset.none } : item;
    });
    return matching(items, typed).slice(0, mostRows);
  }
  const labels = [...(document.getElementById(datalists.get(from) ?? "")?.querySelectorAll("option") ?? [])].map(itemOf);
  const taken = [...leftOut(from), ...from.value.split(/[,，、،]/).slice(0, -1).map(fold)];
  const items = matching(labels.filter(({ value }) => !taken.includes(fold(value))), typed).slice(0, mostRows);
  const isNew = typed && !("existing" in from.dataset) && !labels.some(({ value }) => value.toLowerCase() === typed.toLowerCase());
  return isNew ? [...items, { value: typed, label: `Create “${typed}”`, mark: Object.assign(span("tick", "+"), { ariaHidden: "true" }) }] : items;
}

/**
 * What Enter takes if nobody chooses, or else why it takes nothing.
 * @param {Control} from
 * @param {Item[]} items
 * @returns {{best?: Item, note?: string}}
 */
function suggest(from, items) {
  const typed = fold(typedIn(from));
  const [best] = items;
  if (!typed) return { best: from instanceof HTMLSelectElement ? items.find(({ value }) => value === from.value) : undefined };
  if (leftOut(from).includes(typed)) return { note: from.dataset.picker === "label" ? "The task has that label." : "That task cannot be chosen here." };
  if (!best) return { note: "Nothing matches." };
  // WEB-1 never means WEB-12.
  if (from.dataset.picker === "task" && wholeKey.test(typed)) return { best: items.find(({ value }) => fold(value) === typed) };
  if (from.dataset.picker === "label") return { best: items.find(({ label }) => label === typedIn(from)) ?? best };
  const nameOf = (/** @type {Item} */ item) => fold(item.name ?? item.label);
  return items.some((item) => item !== best && nameOf(item) === nameOf(best)) ? { note: "Several have that name. Choose one." } : { best };
}

function refill() {
  const from = control;
  if (!from) return;
  if (from instanceof HTMLInputElement && from.dataset.picker === "task") return findTasks(from);
  const items = offeredBy(from);
  const { best, note } = suggest(from, items);
  list.show(from instanceof HTMLSelectElement ? filter : from, items, best);
  status.textContent = note ?? (items.length ? "" : "existing" in from.dataset ? "No labels yet." : "Type to create a label.");
}

/** @param {HTMLInputElement} input */
function findTasks(input) {
  // The rows stay until the reply, but they answer an earlier text, so Enter must not take one.
  list.show(input, list.items);
  enterWaits = false;
  if (!list.items.length) status.textContent = "Searching…";
  search.ask({ q: typedIn(input), project: input.dataset.project ?? "" }, (tasks, problem) => {
    const items = tasks.filter(({ value }) => !leftOut(input).includes(fold(value)));
    const { best, note } = suggest(input, items);
    if (enterWaits && best) return choose(best);
    list.update(items, best);
    status.textContent = problem || (note ?? (items.length ? "" : "No other tasks yet."));
  });
}

/** @param {Item} item */
function choose({ value }) {
  const to = control;
  close();
  if (!to?.isConnected) return;
  const sends = Boolean(to.form?.hasAttribute("data-repeat"));
  if (to instanceof HTMLSelectElement) {
    if (to.value === value || ![...to.options].some((option) => option.value === value)) return;
    to.value = value;
  } else if (to.dataset.picker === "label") {
    const before = to.value.replace(lastLabel, "");
    // An old label with a comma is known only if it is the whole text.
    to.value = `${before}${before && " "}${value}${sends || /[,，、،]/.test(value) ? "" : ", "}`;
  } else {
    to.value = value;
  }
  for (const type of ["input", "change"]) to.dispatchEvent(new Event(type, { bubbles: true }));
  if (sends) to.form?.requestSubmit();
}

/**
 * @param {Control} from
 * @param {KeyboardEvent} event
 */
function pressWhileClosed(from, event) {
  const isMenu = from instanceof HTMLSelectElement;
  const opens = isMenu ? ["Enter", " ", "ArrowDown", "ArrowUp"].includes(event.key) : event.key === "ArrowDown" || (event.key === "Enter" && holdsWords(from));
  if (!opens && !(isMenu && event.key.length === 1)) return;
  event.stopPropagation();
  if (opens) event.preventDefault(); // a letter goes on, into the field that now has the focus
  if (!event.repeat) open(from);
}

/**
 * @param {Control} from
 * @param {KeyboardEvent} event
 */
function pressWhileOpen(from, event) {
  if (event.key === "Tab") return close(); // it goes on from the control
  if (event.key === "Enter" && !list.selected && from instanceof HTMLInputElement && !holdsWords(from)) return close(); // it is sent as typed
  if (event.key === "Escape") close();
  else if (event.key === "Enter" && list.selected) choose(list.selected);
  else if (event.key === "Enter") enterWaits = search.pending;
  else if (!list.move(event)) return;
  event.preventDefault();
  event.stopPropagation();
}

// These capture, to come before the listeners of the control's form.
addEventListener("keydown", (event) => {
  const from = event.target === filter ? control : pickerAt(event.target);
  if (!from || event.ctrlKey || event.metaKey) return;
  if (isComposing(event)) event.stopPropagation();
  else if (from === control) pressWhileOpen(from, event);
  else pressWhileClosed(from, event);
}, true);

addEventListener("input", ({ target, isTrusted }) => {
  const from = pickerAt(target);
  if (target === filter) refill();
  if (!(from instanceof HTMLInputElement) || !isTrusted) return; // a choice, or a form that was emptied
  if (from === control) refill();
  else open(from);
}, true);

// Leaving a field that saves itself drops a search that found nothing to choose.
addEventListener("change", (event) => {
  const from = pickerAt(event.target);
  if (!(from instanceof HTMLInputElement) || !from.form?.hasAttribute("data-auto") || !holdsWords(from)) return;
  event.stopPropagation();
  from.value = from.defaultValue;
}, true);

addEventListener("focusin", ({ target }) => {
  if (target !== list.field && target !== filter) close();
  const from = pickerAt(target);
  if (from instanceof HTMLInputElement) upgrade(from);
}, true);

addEventListener("pointerdown", ({ target }) => {
  if (target !== control && !popup.contains(/** @type {Node} */ (target))) close();
}, true);

document.addEventListener("docket:updated", () => {
  if (!control) return;
  if (!control.checkVisibility()) return close();
  if (control.dataset.picker !== "task" || control instanceof HTMLSelectElement) list.update(offeredBy(control));
  place();
});

for (const type of ["popstate", "pagehide", "submit"]) addEventListener(type, close, true);
addEventListener("close", () => control?.checkVisibility() || close(), true);
addEventListener("scroll", place, true);
for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, place);

// The focus that fetched this script came before it, and so may some typing.
const focused = pickerAt(document.activeElement);
if (focused instanceof HTMLInputElement) {
  upgrade(focused);
  if (focused.value !== focused.defaultValue) open(focused);
}
