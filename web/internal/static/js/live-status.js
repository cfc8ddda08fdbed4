// Acts on the live stream's messages: refreshes regions that are out of date, updates the inbox's count,
// passes new questions on for notifications, and shows a lost connection or sign-in.
import { all, emit, one } from "./dom.js";
import { holdsDraft } from "./draft.js";
import { afterPost, refresh, refreshAll } from "./live.js";
import { checkUnsaved } from "./save.js";
import { follow } from "./stream.js";

/** @type {import("./stream.js").LiveState | undefined} */
let latest;
/**
 * The state that a reply has just carried, which a message that was already on its way must not undo.
 * @type {import("./stream.js").LiveState | undefined}
 */
let carried;
let scheduled = 0;
/**
 * The stamp that each region is being fetched for, so that hearing of one change twice does not fetch it twice.
 * @type {WeakMap<HTMLElement, string | undefined>}
 */
const fetching = new WeakMap();

/** @param {import("./stream.js").StreamMessage} message */
function onMessage(message) {
  showConnection(message);
  if (typeof message === "string") {
    latest = carried = undefined;
    return;
  }
  if (!latest) emit(document.body, "docket:reached");
  latest = carried && isOlder(message, carried) ? carried : message;
  checkUnsaved();
  afterPost().then(() => latest && showCount(latest.waiting)); // or a frame for the count alone would hold up the post's own
  passToNotifications(message);
  if (!document.hidden) catchUp();
  else scheduled ||= setTimeout(catchUp, 2000); // a tab that nobody sees need not follow every change
}

/** @type {Promise<typeof import("./notify.js")> | undefined} */
let notifications;
/** @type {import("./stream.js").LiveState | undefined} */
let previous;

/**
 * Their script is loaded once they are switched on, which sets its tabsKey in storage.
 * @param {import("./stream.js").LiveState} message
 */
function passToNotifications(message) {
  const before = previous ?? message;
  previous = message;
  if ("notify" in localStorage) notifications ??= import("./notify.js");
  notifications?.then(({ notifyOfNewQuestions }) => notifyOfNewQuestions(message, before), () => {});
}

document.addEventListener("docket:carried", (event) => {
  const state = /** @type {import("./dom.js").Events["docket:carried"]} */ (event).detail;
  if (latest && isOlder(state, latest)) return;
  carried = state;
  latest &&= state;
  showCount(state.waiting);
  setTimeout(() => carried === state && (carried = undefined), 5000); // a new project that takes an old one's key counts anew
});

/**
 * A project's stamp is the number of its latest event.
 * @param {import("./stream.js").LiveState} state
 * @param {import("./stream.js").LiveState} other
 */
const isOlder = (state, other) => Object.entries(state.stamps).some(([key, stamp]) => key && parseInt(stamp, 36) < parseInt(other.stamps[key], 36));

/**
 * Whether a region shows the latest change that this page has heard of. Without the stream, nothing is known to.
 * @param {HTMLElement} region
 */
export const isCurrent = (region) => Boolean(latest && latest.stamps[region.dataset.project ?? ""] === region.dataset.stamp);

/** @param {import("./stream.js").StreamMessage} message */
function showConnection(message) {
  if (message !== "signed out") return setText(one("#connection"), message === "lost" ? "Reconnecting…" : "");
  const link = one("#connection a") ?? Object.assign(document.createElement("a"), { textContent: "Signed out. Sign in" });
  link.setAttribute("href", `/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
  link.setAttribute("target", holdsDraft(document.body) ? "_blank" : "_self");
  if (!link.isConnected) one("#connection")?.replaceChildren(link);
}

export async function catchUp() {
  clearTimeout(scheduled);
  scheduled = 0;
  await afterPost(); // the change may be this page's own
  for (const region of all("[data-live]")) {
    if (!latest) return;
    const stamp = latest.stamps[region.dataset.project ?? ""];
    if (isCurrent(region) || (fetching.has(region) && fetching.get(region) === stamp)) continue;
    fetching.set(region, stamp);
    refresh(region).catch(() => {}).then(() => fetching.get(region) === stamp && fetching.delete(region));
  }
}

/** @param {number} waiting */
function showCount(waiting) {
  setText(one("title"), document.title.replace(/^(\(\d+\) )?/, waiting ? `(${waiting}) ` : ""));
  const badge = one("#inbox-count") ?? Object.assign(document.createElement("span"), { id: "inbox-count", className: "badge" });
  if (!waiting) return badge.remove();
  setText(badge, waiting.toLocaleString("en"));
  if (!badge.isConnected) one("#inbox-link")?.append(badge);
}

/**
 * Setting the same text again would still cost a layout and a frame.
 * @param {HTMLElement | undefined} element
 * @param {string} text
 */
function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/** Browsers without shared workers are phones, which show one tab at a time. */
function followWhileVisible() {
  let stop = () => {};
  const restart = () => {
    stop();
    if (!document.hidden) stop = follow(onMessage);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
}

function followWithOtherTabs() {
  const tabs = new BroadcastChannel("pulse");
  tabs.onmessage = ({ data }) => onMessage(data);
  new SharedWorker(new URL("stream-worker.js", import.meta.url), { type: "module" }).onerror = followWhileVisible;
  // A message to a page that Chromium has kept for Back makes it reload that page, even just after showing it, and lose what was typed.
  addEventListener("pagehide", () => {
    tabs.close();
    addEventListener("pageshow", followWithOtherTabs, { once: true });
  }, { once: true });
}

if (one("#connection")) {
  if ("SharedWorker" in window) followWithOtherTabs();
  else followWhileVisible();
  document.addEventListener("visibilitychange", catchUp);
  // Relative times go stale with no change to the board.
  setInterval(() => document.hidden || refreshAll(), 60_000);
}
