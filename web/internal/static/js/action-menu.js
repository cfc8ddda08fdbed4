// The menu of a task's actions is a popover, which works without scripts. This adds the arrow keys.
import { all, on, one } from "./dom.js";

on("keydown", "#actions:has(:popover-open)", (_, event) => {
  const items = all("#action-menu a");
  const at = items.findIndex((item) => item === event.target);
  const to = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  items.at(to)?.focus();
});

// Closing the menu gives its button the focus, so that it goes back there after the action's prompt.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches("#action-menu a")) one("#action-menu")?.hidePopover();
}, true);
