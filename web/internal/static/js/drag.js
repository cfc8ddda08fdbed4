// Drags cards. Live updates pause during a drag, and then show the server's result, so a card whose move is refused goes back.
import { all, on, one } from "./dom.js";
import { pause } from "./live.js";
import { move } from "./move.js";

/** @type {{card: HTMLElement, resume: () => void} | undefined} */
let drag;

function unmark() {
  for (const marked of all("[data-drop]")) delete marked.dataset.drop;
}

/**
 * @param {HTMLElement} column
 * @param {number} y
 */
function neighbours(column, y) {
  const cards = "ordered" in column.dataset ? all("[data-key]", column).filter((card) => card !== drag?.card) : [];
  const above = cards.filter((card) => card.getBoundingClientRect().top + card.offsetHeight / 2 < y);
  return { above: above.at(-1), below: cards.at(above.length) };
}

on("dragstart", ".card[draggable=true]", (card, event) => {
  if (event.target !== card || !event.dataTransfer) return;
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", `${location.origin}/t/${card.dataset.key}`);
  drag = { card, resume: pause() };
  // Later, so that the picture under the pointer is not faded too.
  setTimeout(() => drag && card.classList.add("dragged"));
});

for (const type of /** @type {const} */ (["dragenter", "dragover"])) {
  on(type, ".column", (column, event) => {
    if (!drag) return;
    event.preventDefault();
    unmark();
    column.dataset.drop = "in";
    const { above, below } = neighbours(column, event.clientY);
    if (below) below.dataset.drop = "above";
    else if (above) above.dataset.drop = "below";
  });
}

on("drop", ".column", (column, event) => {
  if (!drag) return;
  event.preventDefault();
  const { card } = drag;
  const { above, below } = neighbours(column, event.clientY);
  const stays = column.contains(card) && (!("ordered" in column.dataset) || (below ?? null) === (card.nextElementSibling?.closest(".card") ?? null));
  if (stays) return;
  const { parentElement: home, nextSibling: next } = card;
  const putBack = () => home?.insertBefore(card, next);
  if (above) above.after(card);
  else one(".cards", column)?.prepend(card);
  move(card, { column: column.dataset.column, before: below?.dataset.key, after: above?.dataset.key }, putBack).finally(pause());
  end();
});

function end() {
  unmark();
  drag?.card.classList.remove("dragged");
  drag?.resume();
  drag = undefined;
}

document.addEventListener("dragend", end);
