// Opens a task in a panel over the board, a list, the pipelines or the overview, under the task's own address.
import { delay, dialog, focusCard, isPlainClick, nextFrame, on, one } from "./dom.js";
import { holdsDraft } from "./draft.js";
import { restore } from "./draft-store.js";
import { refresh } from "./live.js";
import { catchUp, isCurrent } from "./live-status.js";
import { fetchTask, prefetch, takePrefetched } from "./prefetch.js";
import { markHidden } from "./save.js";

const panel = dialog("panel");
const firstPath = location.pathname;
const hasPanel = Boolean(one("#board, #list, #pipelines, #overview, #my-tasks"));

/**
 * Tasks that were closed with something typed in them or on its way, by path.
 * @type {Map<string, HTMLElement>}
 */
const opened = new Map();
let wanted = "";
/** @type {Promise<void> | undefined} */
let opening;

/** @param {string} path */
async function open(path) {
  wanted = path;
  for (const [key, task] of opened) if (!holdsDraft(task) && !one("[aria-busy]", task)) opened.delete(key);
  const kept = opened.get(path);
  const early = takePrefetched(path);
  const [task, loaded] = await Promise.all([kept ?? early ?? fetchTask(path), loadTaskFiles()]);
  if (wanted !== path) return;
  if (!loaded) return location.assign(path);
  // A task that may have changed since it was fetched can be read at once, but not acted on.
  if (!kept && early && !isCurrent(task)) task.inert = true;
  opened.set(path, task);
  one(".page", panel)?.replaceChildren(task);
  restore();
  if (!panel.open || opening) await (opening ??= showPanel());
  if (!task.isConnected) return;
  markHidden(); // of the task that the panel showed before
  panel.scrollTop = 0;
  one(".closer", panel)?.focus();
  // history.state.panel counts the tasks opened since the board, so that closing the panel can go back past them all.
  if (location.pathname !== path) history.pushState({ panel: (history.state?.panel ?? 0) + 1 }, "", path);
  if (task.inert) await replaceStale(task, path);
  else if (kept) await refresh(task);
  else catchUp();
}

/** A modal dialog restyles every card beneath it, so the panel is painted first. */
async function showPanel() {
  await nextFrame();
  panel.open = true;
  // A key can come before the timer. If it opened a dialog, the panel would then cover that.
  await Promise.race([delay(0), new Promise((pressed) => addEventListener("keydown", pressed, { capture: true, once: true }))]);
  panel.open = false;
  panel.showModal();
  opening = undefined;
}

/**
 * @param {HTMLElement} task
 * @param {string} path
 */
async function replaceStale(task, path) {
  task.dataset.live = path; // its own address would keep questions that have been settled since
  try {
    await refresh(task); // the server's copy is not inert
  } finally {
    if (task.inert && task.isConnected) panel.close();
  }
}

/** @type {Promise<boolean> | undefined} */
let taskFiles;

/** A board comes without a task's styles and scripts. This loads them, and reports whether it could. */
function loadTaskFiles() {
  const partial = /** @type {HTMLLinkElement | undefined} */ (one("link[data-rest]"));
  const styles = () => new Promise((onload, onerror) => {
    partial?.after(Object.assign(document.createElement("link"), { rel: "stylesheet", href: partial.dataset.rest, onload, onerror }));
  });
  return (taskFiles ??= Promise.all([import("./pages.js"), partial && styles()]).then(() => true, () => false));
}

/** @param {EventTarget | null} target */
function taskPathAt(target) {
  const link = target instanceof Element && target.closest("a:not([data-quick], [data-close], [target])");
  const path = link ? link.getAttribute("data-panel") ?? link.getAttribute("href") ?? "" : "";
  return /^\/t\/[\w-]+$/.test(path) ? path : undefined;
}

if (hasPanel) {
  on("click", "a", (link, event) => {
    const path = taskPathAt(link);
    if (!path || !isPlainClick(event)) return;
    event.preventDefault();
    open(path);
  });
  for (const type of ["pointerover", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const path = taskPathAt(target);
      if (path) loadTaskFiles();
      prefetch(path === location.pathname ? undefined : path);
    });
  }
  panel.addEventListener("close", () => {
    if (panel.open || opening) return;
    one(".page", panel)?.replaceChildren();
    focusCard(wanted.split("/").pop());
    if (history.state?.panel) history.go(-history.state.panel);
  });
}

addEventListener("popstate", () => {
  if (hasPanel && history.state?.panel) open(location.pathname);
  else if (hasPanel && location.pathname === firstPath) panel.close();
  // After a reload the task is a whole page, so going Back to its board must load that.
  else if (location.pathname.split("/")[1] !== firstPath.split("/")[1]) location.reload();
});
