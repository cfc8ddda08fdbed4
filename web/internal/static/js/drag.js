// Drags cards, with a mouse here and with a finger in touch-drag.js. Live updates pause during a drag.
import { all, on, one } from "./dom.js";
import { pause } from "./live.js";
import { move } from "./move.js";

export const draggable = ".card[draggable=true]";

/** @type {{card: HTMLElement, resume: () => void} | undefined} */
let drag;

function unmark() {
  for (const marked of all("[data-drop]")) delete marked.dataset.drop;
}

/**
 * Where a card would land. A column may have several lists, or none if it is folded.
 * @param {EventTarget | null} target what is under the pointer
 * @param {number} y
 */
function placeAt(target, y) {
  const column = target instanceof Element && target.closest("[data-column]");
  if (!drag || !(column instanceof HTMLElement)) return undefined;
  const lists = all(".cards", column);
  const list = lists.find((each) => y < each.getBoundingClientRect().bottom) ?? lists.at(-1) ?? column;
  const cards = "ordered" in column.dataset ? all("[data-key]", list) : [];
  const others = cards.filter((card) => card !== drag?.card);
  const at = others.filter((card) => card.getBoundingClientRect().top + card.offsetHeight / 2 < y).length;
  const stays = list.contains(drag.card) && (cards.length === 0 || cards[at] === drag.card);
  return { column, list, above: others[at - 1], below: others[at], stays };
}

/** @param {HTMLElement} card */
export function lift(card) {
  endDrag();
  drag = { card, resume: pause() };
  // Later, so that the picture under the pointer is not faded too.
  setTimeout(() => drag && card.classList.add("dragged"));
}

/**
 * Marks where the card would land.
 * @param {EventTarget | null} target
 * @param {number} y
 */
export function holdOver(target, y) {
  const place = placeAt(target, y);
  unmark();
  if (!place) return;
  place.column.dataset.drop = "in";
  if (place.below) place.below.dataset.drop = "above";
  else if (place.above) place.above.dataset.drop = "below";
}

/**
 * @param {EventTarget | null} target
 * @param {number} y
 */
export function dropOn(target, y) {
  const [card, place] = [drag?.card, placeAt(target, y)];
  if (card && place && !place.stays) {
    const { column, list, above, below } = place;
    move(card, { column: column.dataset.column, before: below?.dataset.key, after: above?.dataset.key }, () => {
      const { parentElement: home, nextSibling: next } = card;
      if (!home || list === column) return undefined;
      if (list.contains(above ?? null)) above.after(card);
      else if (list.contains(below ?? null)) below.before(card);
      else list.prepend(card);
      return () => home.insertBefore(card, next?.parentNode === home ? next : null);
    });
  }
  endDrag();
}

export function endDrag() {
  unmark();
  drag?.card.classList.remove("dragged");
  drag?.resume();
  drag = undefined;
}

on("dragstart", draggable, (card, event) => {
  if (event.target !== card || !event.dataTransfer) return;
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", `${location.origin}/t/${card.dataset.key}`);
  lift(card);
});

for (const type of /** @type {const} */ (["dragenter", "dragover", "drop"])) {
  on(type, "[data-column]", (column, event) => {
    if (!drag) return;
    event.preventDefault();
    (type === "drop" ? dropOn : holdOver)(column, event.clientY);
  });
}

document.addEventListener("dragend", endDrag);

if (navigator.maxTouchPoints > 0 && one("#board")) import("./touch-drag.js").catch(() => {}); // each card's Move menu works without it
