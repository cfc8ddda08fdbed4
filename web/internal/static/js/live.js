// An element with data-live is a region: it is fetched again from that address, and updated in place, when the board changes.
import { all, emit, one } from "./dom.js";
import { morph } from "./morph.js";
import { refusalIn, request, UserError } from "./request.js";

/** @type {WeakMap<HTMLElement, {current: Promise<void>, next?: Promise<void>}>} */
const queues = new WeakMap();
let pauses = 0;
let generation = 0;

/**
 * Fetches a region again. It waits for any fetch that is under way, since that one may have missed the latest change.
 * @param {HTMLElement} region
 */
export function refresh(region) {
  const queue = queues.get(region) ?? { current: Promise.resolve() };
  queues.set(region, queue);
  queue.next ??= queue.current.then(() => {
    queue.next = undefined;
    return read(region);
  });
  queue.current = queue.next.catch(() => {});
  return queue.next;
}

/** Failures are ignored: the sidebar shows that the connection is lost, and the stream's next message causes another try. */
export function refreshAll() {
  return Promise.allSettled(all("[data-live]").map(refresh));
}

/**
 * Shows another address in a region.
 * @param {HTMLElement} region
 * @param {string} address
 */
export async function visit(region, address) {
  region.dataset.live = address.split("#")[0];
  await refresh(region);
  if (!region.closest("dialog") && !history.state?.panel) history.replaceState(null, "", address.split("#")[0]);
}

/** Pauses live updates until the function that it returns is called. */
export function pause() {
  pauses++;
  return () => {
    pauses--;
    generation++;
    return refreshAll();
  };
}

/** @param {HTMLElement} region */
async function read(region) {
  const address = region.dataset.live ?? "";
  const began = generation;
  const reply = await request(address);
  if (pauses > 0 || began !== generation || region.dataset.live !== address) return;
  const latest = reply.page.getElementById(region.id) ?? gone(region, reply);
  holdOpenMenus(region, latest);
  emit(region, "docket:updating");
  morph(region, latest);
  emit(region, "docket:updated");
}

/**
 * Leaves an element with data-steady as it is while its menu is open, so that no item moves under the pointer.
 * @param {HTMLElement} region
 * @param {HTMLElement} latest
 */
function holdOpenMenus(region, latest) {
  for (const held of all("[data-steady]:has(:popover-open)", region)) {
    one(`#${held.id}`, latest)?.replaceWith(held.cloneNode(true));
    held.addEventListener("toggle", refreshAll, { once: true, capture: true });
  }
}

/**
 * What a region becomes when its subject was deleted, or is no longer this person's to see.
 * @param {HTMLElement} region
 * @param {import("./request.js").Reply} reply
 */
function gone(region, reply) {
  if (reply.status !== 404) throw new UserError(refusalIn(reply));
  if (!region.closest("dialog")) document.title = reply.page.title;
  const shell = /** @type {HTMLElement} */ (region.cloneNode());
  shell.className = "stack gone";
  shell.append(...all("main > *", reply.page));
  // The server answers as for a key that never was, but this page knows better.
  if (region.dataset.gone) one("[role=alert]", shell)?.replaceChildren(region.dataset.gone);
  return shell;
}
