// Fetches a task while its link is pointed at or focused, so that its panel opens at once. Reading a task's page changes nothing.
import { one } from "./dom.js";
import { refusalIn, request, UserError } from "./request.js";

/** How long a link must keep the pointer or the focus, and how long its task is then kept, in milliseconds. */
const dwell = 40;
const lifetime = 30_000;
const mostKept = 8;
/** Leaves most of the browser's six connections free for a click. */
const mostAtOnce = 2;

/** @type {Map<string, {task: Promise<HTMLElement>, at: number}>} */
const kept = new Map();
let underWay = 0;
let timer = 0;

/** @param {string} path */
export async function fetchTask(path) {
  const reply = await request(path);
  const task = one("#task", reply.page);
  if (!task) throw new UserError(refusalIn(reply));
  return task;
}

/** @param {string} [path] without one, the last is no longer wanted */
export function prefetch(path) {
  clearTimeout(timer);
  if (path && !find(path)) timer = setTimeout(start, dwell, path);
}

/** @param {string} path */
function start(path) {
  if (underWay >= mostAtOnce) return prefetch(path);
  underWay++;
  const task = fetchTask(path);
  kept.set(path, { task, at: Date.now() });
  if (kept.size > mostKept) kept.delete([...kept.keys()][0]);
  task.catch(() => kept.delete(path)).then(() => underWay--); // a click then tries again, and says why it fails
}

/** @param {string} path */
function find(path) {
  if (Date.now() - (kept.get(path)?.at ?? 0) > lifetime) kept.delete(path);
  return kept.get(path)?.task;
}

/**
 * Gives a task that was fetched ahead, which may be out of date. Each is given only once.
 * @param {string} path
 */
export function takePrefetched(path) {
  clearTimeout(timer);
  const task = find(path);
  kept.delete(path);
  return task;
}

// Not every change of one's own moves a project's stamp.
document.addEventListener("docket:carried", () => kept.clear());
