// An element with data-live is a region: it is fetched again from that address, and updated in place, when the board changes.
// The reply to a post carries the regions too. Of two reads that overlap nobody knows which is newer, so only the first to arrive is shown.
import { all, delay, emit, nextFrame, one, parsePage } from "./dom.js";
import { morph } from "./morph.js";
import { keepPendingThrough } from "./pending.js";
import { refusalIn, request, requestUpdate, UserError } from "./request.js";

/** @typedef {import("./request.js").Reply} Reply */

/** How long updates wait for a post whose reply will bring the same, in milliseconds. */
export const postWait = 500;
/** What a post may ask for. The length keeps its header within the usual limit of proxies. Other regions are fetched afterwards. */
const mostRegions = 4;
const longestAddress = 1800;

/** @type {WeakMap<HTMLElement, {current: Promise<void>, next?: Promise<void>}>} */
const queues = new WeakMap();
let pauses = 0;
let missedInPause = false;

/** Counts the starts and ends of reads and posts, to tell which came first. */
let clock = 0;
/** @type {WeakMap<HTMLElement, number>} */
const shownAt = new WeakMap();
let answeredAt = 0;
/** @type {Promise<unknown>} */
let posting = Promise.resolve();
/** @type {WeakMap<Reply, {asked: {region: HTMLElement, address: string}[], sentAt: number, shown: () => void}>} */
const posts = new WeakMap();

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
 * @param {Reply} [reply] to a post that led there
 */
export async function visit(region, address, reply) {
  region.dataset.live = address.split("#")[0];
  await (reply ? refreshFrom(reply) : refresh(region));
  if (!region.closest("dialog") && !history.state?.panel) history.replaceState(null, "", address.split("#")[0]);
}

/** Pauses live updates until the function that it returns is called. */
export function pause() {
  pauses++;
  return () => {
    if (--pauses > 0 || !missedInPause) return;
    missedInPause = false;
    refreshAll();
  };
}

/** Resolves when the latest post's regions are shown, or have taken too long. */
export const afterPost = () => posting;

/**
 * Posts a change, and asks for the page's regions with the reply. refreshFrom then shows them.
 * @param {string} address
 * @param {import("./request.js").Post} post
 * @param {Element | null} [follower] the region that will show the page that the post redirects to
 */
export async function postForRegions(address, post, follower) {
  // The panel is last in the page, and is wanted first.
  const asked = all("[data-live]").reverse()
    .map((region) => ({ region, address: region === follower ? "." : region.dataset.live ?? "" }))
    .filter(({ address }) => /^[!-~]+$/.test(address) && address.length <= longestAddress)
    .slice(0, mostRegions);
  const sent = { asked, sentAt: ++clock, shown() {} };
  posting = Promise.race([new Promise((resolve) => Object.assign(sent, { shown: resolve })), delay(postWait)]);
  emit(document.body, "docket:posting");
  try {
    const reply = await request(address, { ...post, regions: asked.map((each) => each.address) });
    posts.set(reply, sent);
    return reply;
  } catch (error) {
    sent.shown();
    throw error;
  }
}

/**
 * Brings every region up to date after a post. It fetches those that the reply does not carry, or that have been updated meanwhile.
 * @param {Reply} reply
 */
export async function refreshFrom(reply) {
  const answered = (answeredAt = ++clock);
  const post = posts.get(reply);
  const left = new Set(all("[data-live]"));
  for (const [i, { region, address }] of post?.asked.entries() ?? []) {
    if (i > 0) await nextFrame().then(() => delay(0));
    const carried = await reply.regions[i];
    const isWanted = region.dataset.live === (address === "." ? reply.location.split("#")[0] : address);
    // It may lack the change of a later post that has been answered meanwhile.
    if (!post || !carried?.status || !isWanted || answeredAt > answered || wasShownSince(region, post.sentAt)) continue;
    left.delete(region);
    show(region, { status: carried.status, page: parsePage(carried.html) });
    if (carried.state) document.dispatchEvent(new CustomEvent("docket:carried", { detail: carried.state }));
  }
  post?.shown();
  await Promise.allSettled([...left].map(refresh));
}

/**
 * @param {HTMLElement} region
 * @param {number} time
 */
const wasShownSince = (region, time) => (shownAt.get(region) ?? 0) > time;

/**
 * @param {HTMLElement} region
 * @returns {Promise<void>}
 */
async function read(region) {
  const address = region.dataset.live ?? "";
  const began = ++clock;
  const reply = await requestUpdate(address);
  await posting;
  if (answeredAt > began || wasShownSince(region, began)) return read(region);
  if (region.dataset.live === address) show(region, reply);
}

/**
 * @param {HTMLElement} region
 * @param {{status: number, page: Document}} reply
 */
function show(region, reply) {
  missedInPause ||= pauses > 0;
  if (pauses > 0) return;
  const latest = reply.page.getElementById(region.id) ?? gone(region, reply);
  shownAt.set(region, ++clock);
  holdOpenMenus(region, latest);
  if (!region.closest("dialog")) showArchived(reply.page);
  emit(region, "docket:updating");
  keepPendingThrough(region, () => morph(region, latest));
  emit(region, "docket:updated");
}

/** @param {Document} page whose notice of an archived project, if any, stands outside every region */
function showArchived(page) {
  const [shown, latest] = [document, page].map((each) => one("main > .archived-project", each));
  if (!latest) shown?.remove();
  else if (!shown) one("main")?.prepend(latest);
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
 * @param {{status: number, page: Document}} reply
 */
function gone(region, reply) {
  if (reply.status !== 404) throw new UserError(refusalIn(reply));
  if (!region.closest("dialog")) document.title = reply.page.title;
  const shell = /** @type {HTMLElement} */ (region.cloneNode());
  Object.assign(shell, { className: "stack gone", inert: false });
  shell.append(...all("main > *", reply.page));
  // The server answers as for a key that never was, but this page knows better.
  if (region.dataset.gone) one("[role=alert]", shell)?.replaceChildren(region.dataset.gone);
  return shell;
}
