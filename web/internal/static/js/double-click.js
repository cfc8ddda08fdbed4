// The second half of a double click or tap does nothing. The first may have removed a row or opened a dialog,
// and put another button in the same place.

/** How long after a press another in the same place belongs to it, in milliseconds. */
const interval = 700;

/** @type {{x: number, y: number, at: number, pressed: string} | undefined} */
let last;

/**
 * Identifies the link or button at a point by what it does, since live updates reuse elements.
 * @param {number} x
 * @param {number} y
 */
function controlAt(x, y) {
  const control = document.elementFromPoint(x, y)?.closest("a[href], button");
  if (!control) return "";
  return [control.closest("form")?.getAttribute("action"), ...["href", "value", "aria-label"].map((name) => control.getAttribute(name))].join("\n");
}

/**
 * Whether a press repeats the last one, but finds something else there.
 * @param {MouseEvent} event
 */
export function isStrayClick(event) {
  if (!last || event.timeStamp - last.at > interval) return false;
  const reach = event instanceof PointerEvent && event.pointerType === "mouse" ? 8 : 32;
  return Math.hypot(event.clientX - last.x, event.clientY - last.y) < reach && controlAt(last.x, last.y) !== last.pressed;
}

addEventListener("click", (event) => {
  const { target, detail: count, clientX: x, clientY: y } = event;
  // The keyboard's clicks have no count. A question's buttons have a stricter guard in inbox.js.
  if (count === 0 || !(target instanceof Element) || target.closest(".decision")) return;
  if (isStrayClick(event) || (count > 1 && target.closest("form[method=post] button"))) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  const pressed = controlAt(x, y);
  last = pressed ? { x, y, at: event.timeStamp, pressed } : undefined;
}, true);

// Enter that is held down would press each button that takes the last one's place.
addEventListener("keydown", (event) => {
  const { target, key, repeat } = event;
  const newLine = target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey;
  if (repeat && key === "Enter" && !newLine && target instanceof Element && target.closest("form[method=post]")) event.preventDefault();
}, true);
