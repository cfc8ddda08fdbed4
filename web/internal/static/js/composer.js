// Keeps a comment that is being written, and its buttons, still on the screen while the activity above them grows.
import { on, one } from "./dom.js";

const buttons = "#comment:is(:focus-within, :hover):not(:has(:placeholder-shown)) .buttons";
/** @type {number | undefined} */
let before;

on("docket:updating", "#task", () => {
  const top = one(buttons)?.getBoundingClientRect().top;
  before = top && top > 0 && top < innerHeight ? top : undefined;
});

on("docket:updated", "#task", (task) => {
  if (one("#field-body:placeholder-shown")) task.style.paddingBottom = "";
  const now = one("#task:not(.gone) #comment-buttons");
  if (before === undefined || !now) return;
  const moved = now.getBoundingClientRect().top - before;
  if (Math.abs(moved) < 1) return;
  // A short page has to grow before it can scroll.
  const missing = innerHeight + moved - task.getBoundingClientRect().bottom;
  if (missing > 0) task.style.paddingBottom = `${missing + parseFloat(task.style.paddingBottom || "0")}px`;
  (task.closest("dialog") ?? window).scrollBy({ top: moved, behavior: "instant" });
});
