// Drags a card with a finger. A long press lifts it, and a finger that moves sooner scrolls as usual. Only a touch screen loads this.
import { all, one } from "./dom.js";
import { draggable, dropOn, endDrag, holdOver, lift } from "./drag.js";

/** In milliseconds. It is shorter than the browsers' own long press, which opens a link's menu. */
const longPress = 350;
/** How far a finger that is held still may wander, in pixels. */
const slack = 10;
/** How near the edge a finger scrolls, in pixels, and how fast at the very edge, in pixels a millisecond. */
const edge = 48;
const topSpeed = 0.7;

/**
 * @typedef {object} Press
 * @property {HTMLElement} card
 * @property {Touch} first
 * @property {Touch} latest
 * @property {number} timer
 * @property {HTMLElement} [copy] follows the finger, once the card is lifted
 * @property {boolean} [moved] since then
 */

/** @type {Press | undefined} */
let press;

/** @param {Touch} touch */
const under = (touch) => document.elementFromPoint(Math.min(Math.max(touch.clientX, 0), innerWidth - 1), touch.clientY);

/** @param {TouchEvent} event */
function onStart({ target, touches }) {
  release(); // a second finger calls the drag off
  const card = target instanceof Element && !target.closest(".button") && target.closest(draggable);
  if (card instanceof HTMLElement && touches.length === 1) press = { card, first: touches[0], latest: touches[0], timer: setTimeout(onLongPress, longPress) };
}

function onLongPress() {
  if (!press?.card.isConnected) return release();
  const { left, top, width } = press.card.getBoundingClientRect();
  const copy = Object.assign(document.createElement("div"), { className: "card lifted", inert: true });
  copy.append(...all(":scope > :is(header, h3)", press.card).map((part) => part.cloneNode(true)));
  Object.assign(copy.style, { left: `${left}px`, top: `${top}px`, width: `${width}px` });
  document.body.append(copy);
  press.copy = copy;
  one("#columns")?.style.setProperty("scroll-snap-type", "none"); // or each small step would snap back
  lift(press.card);
  follow(press, performance.now());
}

/**
 * Runs once a frame, since the board scrolls under a finger that is still.
 * @param {Press} held
 * @param {number} last the time of the frame before
 */
function follow(held, last) {
  requestAnimationFrame((now) => {
    if (press !== held || !held.copy) return;
    const { first, latest } = held;
    held.copy.style.translate = `${latest.clientX - first.clientX}px ${latest.clientY - first.clientY}px`;
    if (held.moved) scrollAtEdges(latest, Math.min(Math.max(now - last, 0), 50));
    holdOver(under(latest), latest.clientY);
    follow(held, now);
  });
}

/**
 * From -1 at or past the start of a stretch to 1 at its end, and 0 away from both.
 * @param {number} at
 * @param {number} start
 * @param {number} end
 */
const pull = (at, start, end) => Math.min(Math.max(at - end + edge, 0), edge) / edge - Math.min(Math.max(start + edge - at, 0), edge) / edge;

/**
 * Scrolls the board, and the list that the finger is in, above or below.
 * @param {Touch} touch
 * @param {number} elapsed
 */
function scrollAtEdges({ clientX: x, clientY: y }, elapsed) {
  for (const scroller of all("#columns, #columns .cards")) {
    const { left, right, top, bottom } = scroller.getBoundingClientRect();
    if (scroller.id !== "columns" && (x < left || x > right)) continue;
    scroller.scrollBy(pull(x, left, right) * topSpeed * elapsed, pull(y, top, bottom) * topSpeed * elapsed);
  }
}

/** @param {TouchEvent} event */
function onMove(event) {
  if (!press) return;
  press.latest = event.touches[0];
  press.moved ||= Math.hypot(press.latest.clientX - press.first.clientX, press.latest.clientY - press.first.clientY) > slack;
  if (press.copy && event.cancelable) event.preventDefault();
  else if (press.moved) release();
}

/** @param {TouchEvent} event */
function onEnd(event) {
  if (press?.copy && event.cancelable) event.preventDefault(); // or a click would open the card
  if (press?.copy && press.moved) dropOn(under(press.latest), press.latest.clientY);
  release();
}

function release() {
  clearTimeout(press?.timer);
  if (press?.copy) endDrag();
  press?.copy?.remove();
  one("#columns")?.style.removeProperty("scroll-snap-type");
  press = undefined;
}

const board = one("#board");
board?.addEventListener("touchstart", onStart, { passive: true });
board?.addEventListener("touchmove", onMove, { passive: false });
board?.addEventListener("touchend", onEnd);
board?.addEventListener("touchcancel", release);
// A phone's own long press would open a menu, or start a drag that does not scroll the board.
for (const type of ["contextmenu", "dragstart"]) board?.addEventListener(type, (event) => press && event.preventDefault());
