// What each kind of quick form shows while it is on its way. A field needs nothing, since it holds its new value already.
import { all, one } from "./dom.js";
import { setForNow } from "./pending.js";

/** @typedef {import("./pending.js").Pending} Pending */

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @param {FormData} data
 * @returns {Pending & {sent?: () => void}} sent is to be called when the post's turn has come
 */
export function pendingOf(form, submitter, data) {
  const region = form.closest("[data-live]");
  const text = (/** @type {string} */ name) => String(data.get(name) ?? "");
  if (addsTask(form)) {
    // On a board in rows, only the server knows which row the card is for.
    const named = all("[data-column]").filter((each) => each.dataset.column === text("column"));
    const column = form.closest("[data-column]") ?? (named.length === 1 ? named[0] : undefined);
    // The end of a list that has more to show is not the end of its column.
    const insert = (/** @type {HTMLElement} */ card) => column && one(".cards", column)?.[one(".more", column) ? "prepend" : "append"](card);
    if (column) return newItem(column.closest("[data-live]"), column, ".card h3", text("title"), "card", insert);
  }
  if (form.matches("#comment")) {
    const activity = one("#activity", region ?? form);
    return newItem(region, activity, ".panel", text("body"), "panel", (comment) => activity?.append(comment));
  }
  if (form.matches(".adder")) return newItem(region, form.parentElement, "li, .chip", text(form.id), "item", (item) => form.before(item));
  if (submitter?.role === "checkbox") return { region, state: "sending", draw: tick(region ?? form, submitter) };
  return { region, state: "sending", draw: pressed(form, submitter) };
}

/** @param {HTMLFormElement} form */
export const addsTask = (form) => form.action.endsWith("/new");

/** Markdown loses its marks when it is rendered, so texts are compared without any. */
const wordsOf = (/** @type {string} */ text) => text.replace(/[\p{P}\p{S}\s]/gu, "") || text;

/**
 * A stand-in for something that is being added. It gives way if a live update brings the real one before the reply does.
 * @param {Element | null} region
 * @param {Element | null | undefined} list
 * @param {string} items selects the list's real items
 * @param {string} text
 * @param {string} kind its class
 * @param {(standIn: HTMLElement) => void} insert
 */
function newItem(region, list, items, text, kind, insert) {
  const count = () => (list ? all(items, list).filter((item) => wordsOf(item.textContent ?? "") === wordsOf(text)).length : 0);
  let before = Infinity;
  let isNew = true;
  /** @type {Pending["draw"]} */
  const draw = (state) => {
    if (!list || count() > before) return undefined;
    const standIn = Object.assign(document.createElement("div"), { className: `${kind} pending` });
    standIn.dataset.pending = state;
    standIn.append(
      Object.assign(document.createElement("p"), { dir: "auto", textContent: text }),
      Object.assign(document.createElement("small"), { textContent: state === "failed" ? "Not saved" : "Sending…" }),
    );
    insert(standIn);
    if (isNew && kind === "card") requestAnimationFrame(() => standIn.scrollIntoView({ block: "nearest" })); // after the post has left
    isNew = false;
    return () => standIn.remove();
  };
  return { region, state: /** @type {const} */ ("sending"), draw, sent: () => (before = Math.min(before, count())) };
}

/**
 * A tick that has failed shows what the server has, so that pressing it again repeats the change.
 * @param {Element} region
 * @param {HTMLElement} pressedBox
 * @returns {Pending["draw"]}
 */
function tick(region, pressedBox) {
  const [item, ticks] = [pressedBox.getAttribute("value"), pressedBox.ariaChecked !== "true"];
  return (state) => {
    const box = all("[role=checkbox]", region).find((each) => each.getAttribute("value") === item);
    if (state === "failed") return setForNow(box, { "data-pending": state });
    const [icon, use] = [box?.querySelector("svg"), box?.querySelector("use")];
    const name = ticks ? "ticked" : "unticked";
    const erasers = [
      setForNow(box, { "data-pending": state, "aria-checked": String(ticks), name: ticks ? "uncheck" : "check" }),
      setForNow(icon, { class: `icon icon-${name}` }),
      setForNow(use, { href: use?.getAttribute("href")?.replace(/#.*/, `#${name}`) ?? "" }),
    ];
    return () => erasers.forEach((erase) => erase());
  };
}

/**
 * Any other button only says that it is being sent, so a decision never looks made before it is.
 * An update may give a button's element to another row, so it is found by what it sends.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {Pending["draw"]}
 */
function pressed(form, submitter) {
  const sends = (/** @type {Element | null} */ button) => button && `${button.getAttribute("name")}=${button.getAttribute("value")}`;
  const sent = sends(submitter);
  return (state) => {
    if (state === "failed") return undefined;
    return setForNow(all("button:not([type=button])", form).find((button) => sends(button) === sent), { "data-pending": state });
  };
}
