// Shows changes before the server has them. They are taken off the page for each update, and then drawn again on what it brought.

/**
 * @typedef {object} Pending
 * @property {Element | null} region the one whose next update replaces it, once it is saved
 * @property {"sending" | "failed" | "saved"} state
 * @property {(state: Pending["state"]) => (() => void) | undefined} draw gives the function that takes it off again
 */

/** @type {Set<Pending>} */
const changes = new Set();
/** @type {ReturnType<Pending["draw"]>[]} */
let erasers = [];

/** @param {() => void} between runs while the page shows only what the server sent */
function redraw(between) {
  for (const erase of erasers.reverse()) erase?.();
  between();
  for (const change of changes) if (change.state === "saved" && !change.region?.isConnected) changes.delete(change);
  erasers = [...changes].map((change) => change.draw(change.state));
}

/**
 * @param {Pending} change
 * @param {Pending["state"]} state
 */
export function showPending(change, state) {
  redraw(() => changes.add(Object.assign(change, { state })));
}

/** @param {Pending} change */
export function removePending(change) {
  if (changes.has(change)) redraw(() => changes.delete(change));
}

/**
 * @param {Element} region
 * @param {() => void} update
 */
export function keepPendingThrough(region, update) {
  redraw(() => {
    update();
    for (const change of changes) if (change.state === "saved" && change.region === region) changes.delete(change);
  });
}

/**
 * Sets attributes until the function that it returns is called.
 * @param {Element | null | undefined} element
 * @param {Record<string, string>} attributes
 */
export function setForNow(element, attributes) {
  const before = Object.keys(attributes).map((name) => ({ name, value: element?.getAttribute(name) }));
  for (const [name, value] of Object.entries(attributes)) element?.setAttribute(name, value);
  return () => before.forEach(({ name, value }) => (typeof value === "string" ? element?.setAttribute(name, value) : element?.removeAttribute(name)));
}
