/**
 * The browser's events, and those that these scripts send each other.
 * @typedef {DocumentEventMap & Record<"docket:posting" | "docket:sent" | "docket:refused" | "docket:updating" | "docket:updated" | "docket:reached", Event>
 *   & {"docket:carried": CustomEvent<import("./stream.js").LiveState>}} Events
 */

/**
 * Listens on the document, since live updates replace elements.
 * @template {keyof Events} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: Events[K]) => void} handle gets the nearest element that matches
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement && !event.defaultPrevented) handle(element, /** @type {Events[K]} */ (event));
  });
}

/**
 * @param {Element | null} element
 * @param {keyof Events} type
 */
export function emit(element, type) {
  element?.dispatchEvent(new Event(type, { bubbles: true }));
}

/**
 * Any other click on a link opens a tab or a window, which is the browser's to do.
 * @param {MouseEvent} event
 */
export function isPlainClick(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/**
 * Takes over a link's plain clicks.
 * @param {string} selector
 * @param {(link: HTMLAnchorElement) => void} handle
 */
export function onLink(selector, handle) {
  on("click", selector, (link, event) => {
    if (!(link instanceof HTMLAnchorElement) || !isPlainClick(event)) return;
    event.preventDefault();
    handle(link);
  });
}

let pressing = false;
addEventListener("mousedown", () => (pressing = true), true);
for (const type of ["mouseup", "dragend", "keydown"]) addEventListener(type, () => (pressing = false), true);

/**
 * Puts off a change of layout until the mouse is released. A button that moves while it is pressed gets no click.
 * @param {() => void} change
 */
export function afterClick(change) {
  if (pressing) addEventListener("mouseup", () => setTimeout(change), { once: true, capture: true });
  else change();
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
export function all(selector, root = document) {
  return [...root.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement | undefined}
 */
export function one(selector, root = document) {
  return all(selector, root)[0];
}

/** @param {string} id of one of the dialogs that every signed-in page has */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (document.getElementById(id));
}

/** What the person can reach now: the dialog on top, or else the page. */
export function topLayer() {
  return all("dialog[open]").at(-1) ?? document.body;
}

/** @param {string} html */
export function parsePage(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/**
 * Resolves just before the next paint. A hidden tab paints nothing.
 * @returns {Promise<unknown>}
 */
export const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), delay(50)]);

/**
 * @param {number} milliseconds
 * @returns {Promise<undefined>}
 */
export const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Gives a task's card the focus if nothing has it, so that the keys go on from that task.
 * @param {string | undefined} key
 */
export function focusCard(key) {
  const card = document.getElementById(`card-${key}`);
  // A dialog that has just closed may keep the focus until the next frame.
  if (card && document.activeElement?.matches("body, dialog:not([open]) *")) one("[data-stop]", card)?.focus({ preventScroll: true });
}
