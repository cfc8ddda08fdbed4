// Opens a task in a panel over the board, a list, the pipelines or the overview, under the task's own address.
import { dialog, isPlainClick, on, one } from "./dom.js";
import { holdsDraft } from "./draft.js";
import { restore } from "./draft-store.js";
import { refresh } from "./live.js";
import { catchUp } from "./live-status.js";
import { refusalIn, request, UserError } from "./request.js";
import { markHidden } from "./save.js";

const panel = dialog("panel");
const firstPath = location.pathname;
const hasPanel = Boolean(one("#board, #list, #pipelines, #overview, #my-tasks"));

/**
 * Tasks that were closed with something typed in them, by path.
 * @type {Map<string, HTMLElement>}
 */
const opened = new Map();
let wanted = "";

/** @param {string} path */
async function open(path) {
  wanted = path;
  for (const [key, task] of opened) if (!holdsDraft(task)) opened.delete(key);
  const kept = opened.get(path);
  const task = kept ?? (await load(path));
  if (wanted !== path) return;
  opened.set(path, task);
  one(".page", panel)?.replaceChildren(task);
  restore();
  if (!panel.open) panel.showModal();
  markHidden(); // of the task that the panel showed before
  panel.scrollTop = 0;
  one(".closer", panel)?.focus();
  // history.state.panel counts the tasks opened since the board, so that closing the panel can go back past them all.
  if (location.pathname !== path) history.pushState({ panel: (history.state?.panel ?? 0) + 1 }, "", path);
  if (kept) await refresh(task);
  else catchUp();
}

/** @param {string} path */
async function load(path) {
  const reply = await request(path);
  const task = one("#task", reply.page);
  if (!task) throw new UserError(refusalIn(reply));
  return task;
}

if (hasPanel) {
  on("click", "a:not([data-quick], [data-close])", (link, event) => {
    const path = link.dataset.panel ?? link.getAttribute("href") ?? "";
    if (!/^\/t\/[\w-]+$/.test(path) || !isPlainClick(event)) return;
    event.preventDefault();
    open(path);
  });
  panel.addEventListener("close", () => {
    if (panel.open) return;
    one(".page", panel)?.replaceChildren();
    if (history.state?.panel) history.go(-history.state.panel);
  });
}

addEventListener("popstate", () => {
  if (hasPanel && history.state?.panel) open(location.pathname);
  else if (hasPanel && location.pathname === firstPath) panel.close();
  // After a reload the task is a whole page, so going Back to its board must load that.
  else if (location.pathname.split("/")[1] !== firstPath.split("/")[1]) location.reload();
});
