// Adds new lines to a log with data-follow. It polls, and only in a tab that is in sight, so no connection is held for it.
import { all, one } from "./dom.js";
import { morph } from "./morph.js";
import { request } from "./request.js";

/** Milliseconds between polls. cmd/docket-bench copies the first. */
const busyDelay = 300;
const quietDelay = 700;
const failedDelay = 3000;
/** A log counts as quiet after this many milliseconds without a line. */
const quietAfter = 10_000;
/** While a log is followed, the page drops its oldest lines beyond this many characters. */
const keptCharacters = 150_000;
/** While the reader is scrolled back nothing is dropped, so polling pauses at this many. */
const mostCharacters = 600_000;

let grewAt = Date.now();

/**
 * How far each log is from where it should be. Browsers round scrollTop, and the errors would add up over many updates.
 * @type {WeakMap<HTMLElement, number>}
 */
const roundingErrors = new WeakMap();

/** @param {HTMLElement} box a reversed column, so its scrollTop is zero at the end and negative above */
const isAtEnd = (box) => box.scrollTop > -8;

/** @param {Element | undefined} element */
const lengthOf = (element) => element?.textContent?.length ?? 0;

/** @param {HTMLElement} box */
async function poll(box) {
  const text = one(".log-text", box);
  if (!text || (!isAtEnd(box) && lengthOf(text) > mostCharacters)) return;
  let reply = await request(`${box.dataset.follow}?from=${text.dataset.end}`);
  // Far behind, as after a while out of sight, it skips to the end.
  const skips = isAtEnd(box) && Boolean(one("[data-more]", reply.page));
  if (skips) reply = await request(box.dataset.follow ?? "");
  const latest = one(".log-text", reply.page);
  if (reply.status === 404 || (one("#log-ended", reply.page) && !one("[data-more]", reply.page))) delete box.dataset.follow;
  if (!latest) return;
  const totals = one(".run-totals", reply.page);
  const shownTotals = totals && document.getElementById(totals.id);
  if (shownTotals) morph(shownTotals, totals);
  if (latest.dataset.end === text.dataset.end && latest.lastElementChild?.textContent === text.lastElementChild?.textContent) return;
  grewAt = Date.now();
  const follows = isAtEnd(box);
  const top = text.getBoundingClientRect().top;
  if (skips) {
    text.replaceChildren();
    linkBack(latest.dataset.earlier);
  }
  add(text, latest);
  if (follows) {
    dropOldest(text);
    box.scrollTop = 0;
  } else {
    keepPlace(box, text, top);
  }
}

/**
 * @param {HTMLElement} box
 * @param {HTMLElement} text
 * @param {number} top where the text was before it grew
 */
function keepPlace(box, text, top) {
  const wanted = top - (roundingErrors.get(box) ?? 0);
  const error = () => text.getBoundingClientRect().top - wanted;
  box.scrollTop += error();
  roundingErrors.set(box, Math.abs(error()) < 2 ? error() : 0); // more is not rounding: the box could scroll no further
}

/**
 * @param {HTMLElement} text
 * @param {HTMLElement} latest
 */
function add(text, latest) {
  one(".unfinished", text)?.remove();
  const [last, details] = [text.lastElementChild, one(".indented", latest)];
  if (details && last?.matches(".call")) {
    last.lastElementChild?.append(...details.childNodes);
    details.remove();
  }
  const first = one(".lines, .call", latest);
  if (first) first.dataset.earlier = latest.dataset.earlier;
  text.append(...latest.children);
  text.dataset.end = latest.dataset.end;
}

/**
 * It stops at the start of a reply, since only those know the address of what comes before them.
 * @param {HTMLElement} text
 */
function dropOldest(text) {
  let length = lengthOf(text);
  if (length <= keptCharacters) return;
  for (const block of all(":scope > *", text)) {
    if (length <= keptCharacters && block.dataset.earlier) return linkBack(block.dataset.earlier);
    if (block.matches(".unfinished")) return;
    length -= lengthOf(block);
    block.remove();
  }
}

/** @param {string | undefined} earlier the address of the part before the one that is shown */
function linkBack(earlier) {
  for (const link of all(".log-pager [data-back]")) link.hidden = false;
  one(".log-pager [rel=prev]")?.setAttribute("href", earlier ?? "");
}

async function pollForEver() {
  let delay = Date.now() - grewAt < quietAfter ? busyDelay : quietDelay;
  try {
    if (!document.hidden) await Promise.all(all(".log[data-follow]").map(poll));
  } catch {
    delay = failedDelay; // the sidebar says that the connection is lost
  }
  setTimeout(pollForEver, delay);
}

setTimeout(pollForEver, busyDelay);
