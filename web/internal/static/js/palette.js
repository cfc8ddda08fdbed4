// Ctrl+K: finds actions and pages at once, and tasks on the server. finders.js opens its dialog.
import { dialog, one } from "./dom.js";
import { isComposing, Listbox, matching } from "./listbox.js";
import { cardActions, fetchActions, follow, generalActions, hasMoreProjects, openTaskActions, pageOf, pages, projectSearch } from "./palette-commands.js";
import { TaskSearch } from "./task-search.js";

/** @typedef {import("./palette-commands.js").Command} Command */

/** How many actions and pages a text shows, so that its tasks are in sight too. */
const mostCommands = 6;

const palette = dialog("palette");
const field = /** @type {HTMLInputElement} */ (one("input", palette));
const status = /** @type {HTMLElement} */ (one("#palette-status"));
const search = new TaskSearch();
const list = new Listbox("palette-list", "Results", run);
status.before(list.element);

/** @type {Command[]} */
let commands = [];
/** @type {Command[]} */
let tasks = [];
/** @type {Command[]} Those that the server found, and the sidebar lacks. */
let projects = [];
/** Whether Enter was pressed before there was anything to take. */
let entered = false;
/** Whether the latest search could not be made. */
let failed = false;
/**
 * The fetch of the focused card's actions, while it lasts.
 * @type {Promise<Command[]> | undefined}
 */
let fetching;

/** @param {Command} command */
function run(command) {
  palette.close();
  command.run();
}

function found() {
  const typed = field.value.trim();
  if (!typed) return commands.filter((command) => !command.minor);
  const afterSidebar = commands.findLastIndex((command) => !command.minor) + 1;
  const best = matching(commands.toSpliced(afterSidebar, 0, ...projects), typed, /^[ -~]*$/.test(typed)).slice(0, mostCommands);
  const groups = [...new Set(best.map(({ group }) => group))];
  const everywhere = { value: "search", label: `Search for “${typed}”`, group: "Tasks", run: () => follow(`/search?${new URLSearchParams({ q: typed })}`) };
  return [...groups.flatMap((name) => best.filter(({ group }) => group === name)), ...tasks, everywhere, ...projectSearch(typed)];
}

function refill() {
  const typed = field.value.trim();
  entered = failed = false;
  search.cancel();
  if (!typed) {
    tasks = [];
    status.textContent = "";
  }
  const items = found();
  // The tasks on show answer an earlier text, so Enter must not take one.
  list.show(field, items, items[0]?.group === "Tasks" ? undefined : items[0]);
  if (!typed) return;
  search.ask({ q: typed, ...(hasMoreProjects() && { projects: "1" }) }, (reply, problem, projectLinks) => {
    projects = projectLinks.map(pageOf).filter((project) => !commands.some(({ value }) => value === project.value));
    tasks = reply.map((task) => ({ ...task, group: "Tasks", run: () => follow(`/t/${task.value}`) }));
    status.textContent = problem ? `${problem} Tasks were not searched.` : tasks.length ? "" : "No tasks match.";
    failed = problem !== "";
    entered &&= !failed;
    showLate();
  });
}

function showLate() {
  const items = found();
  const settled = !failed && !fetching && (!search.pending || items[0]?.group !== "Tasks");
  list.update(items, settled ? items[0] : undefined);
  if (entered && list.selected && palette.open) run(list.selected);
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (isComposing(event) || list.move(event) || event.key !== "Enter") return;
  event.preventDefault();
  if (list.selected) run(list.selected);
  else if (search.pending || fetching) entered = true;
  else refill(); // the server could not be reached, so ask again
}

/**
 * @param {Element | null} from what had the focus
 * @param {KeyboardEvent[]} early the keys that were pressed while this script was fetched
 */
export function start(from, early) {
  if (!palette.open) return;
  const task = one("#prompt[open]") ? undefined : one("#task:not(.gone)"); // a prompt covers its controls
  const card = task ? undefined : (from?.closest("[data-key]") ?? from?.closest("a[href^='/t/']"));
  const key = card?.getAttribute("data-key") ?? card?.getAttribute("href")?.match(/^\/t\/([\w-]+)$/)?.[1];
  const own = task ? openTaskActions(task) : card && key ? cardActions(card, key) : [];
  const rest = [...generalActions(), ...pages()];
  commands = [...own, ...rest];
  tasks = [];
  projects = [];
  status.textContent = "";
  const mine = (fetching = key ? fetchActions(key) : undefined);
  mine?.then((actions) => {
    if (fetching !== mine) return;
    fetching = undefined;
    commands = [...own, ...actions, ...rest];
    showLate();
  });
  refill();
  // Only the keys after the last letter are about the list as it is now.
  for (const event of early.slice(early.findLastIndex(({ key }) => key.length === 1 || key === "Backspace") + 1)) if (palette.open) press(event);
}

field.addEventListener("input", refill);
field.addEventListener("keydown", press);
addEventListener("popstate", () => palette.close());
palette.addEventListener("close", () => {
  if (palette.open) return;
  search.cancel();
  fetching = undefined;
  list.show(field, []);
});
