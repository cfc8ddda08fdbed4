// A step's arrows each name a neighbour, which changes with every move. So a key pressed during a move waits for its reply.
import { on, one } from "./dom.js";

/**
 * The ids of the arrows that wait, by their form.
 * @type {WeakMap<Element, string[]>}
 */
const waiting = new WeakMap();

on("click", ".step-mover button", (arrow, event) => {
  const form = /** @type {HTMLFormElement} */ (arrow.closest("form"));
  if (!form.ariaBusy) {
    waiting.set(form, []);
  } else if (event.detail === 0) { // a second click of the mouse only repeats the first
    event.preventDefault();
    waiting.get(form)?.push(arrow.id);
  }
});

on("docket:sent", "li:has(> .step-mover)", (step) => {
  const form = /** @type {HTMLFormElement} */ (one(".step-mover", step));
  const ids = waiting.get(form) ?? [];
  while (ids.length > 0) {
    const arrow = one(`#${ids.shift()}[name]`, form); // it has no name at the end of the list
    if (arrow) return form.requestSubmit(arrow);
  }
});
