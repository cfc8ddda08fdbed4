// The pages and actions that Ctrl+K offers. They are read from the page, so they are those that this person has.
// Nothing here reads a question's buttons: a decision is made only where its question is shown.
import { all, one, topLayer } from "./dom.js";
import { request } from "./request.js";
import { toast } from "./toast.js";

/**
 * A minor command is listed only once something is typed.
 * @typedef {import("./listbox.js").Item & {run: () => void, minor?: boolean}} Command
 */

/**
 * Clicks a link, so that the scripts which open panels and prompts treat it as any other.
 * @param {string} address
 * @param {boolean} [prompts]
 */
export function follow(address, prompts = false) {
  const link = Object.assign(document.createElement("a"), { href: address, hidden: true });
  link.toggleAttribute("data-prompt", prompts);
  topLayer().append(link);
  link.click();
  link.remove();
}

/** @param {Element} element */
function wordsOf(element) {
  const copy = /** @type {Element} */ (element.cloneNode(true));
  for (const extra of copy.querySelectorAll(".key, .badge, .count")) extra.remove();
  return copy.textContent?.trim() || (element.ariaLabel ?? "");
}

/** @param {string} name of a symbol in icons.svg */
function icon(name) {
  const copy = /** @type {Element} */ (document.querySelector("#palette .icon")?.cloneNode(true));
  copy.setAttribute("class", "icon");
  copy.firstElementChild?.setAttribute("href", new URL(`../icons.svg#${name}`, import.meta.url).href);
  return copy;
}

/**
 * @param {HTMLElement} link
 * @param {string} group
 * @returns {Command}
 */
function commandOf(link, group) {
  const address = link.getAttribute("href") ?? "";
  return { value: address, label: wordsOf(link), group, run: () => follow(address, "prompt" in link.dataset) };
}

const projects = () => all(".sidebar nav a[href^='/p/']").filter((link) => /^\/p\/\w+$/.test(link.getAttribute("href") ?? "")).map((link) => commandOf(link, "Pages"));

/**
 * @param {HTMLElement} link one of the sidebar's, or a project that the server found
 * @returns {Command}
 */
export function pageOf(link) {
  const mark = /** @type {Element | undefined} */ (link.querySelector("svg")?.cloneNode(true)) ?? icon("file");
  return { ...commandOf(link, "Pages"), mark, hint: one(".key", link)?.textContent ?? undefined };
}

/** Whether there are projects that the sidebar has no room for. */
export const hasMoreProjects = () => Boolean(one("#all-projects"));

/** @returns {Command[]} */
export function pages() {
  const links = all(".sidebar a[href]:not(.home, .here, .unscripted)").map(pageOf);
  const tabs = /** @type {HTMLOptionElement[]} */ (all("#project-pages option"));
  const inProjects = projects().flatMap((project) => tabs.map(({ value, label }) => ({
    value: `tab ${project.value}${value}`,
    label,
    hint: `${project.label} · ${project.value.slice("/p/".length)}`,
    group: "Pages",
    mark: icon("board"),
    minor: true,
    run: () => follow(project.value + value),
  })));
  // Among equal matches, the present project's pages come first.
  const here = `tab ${one("#board-link")?.getAttribute("href")}/`;
  const isHere = (/** @type {Command} */ { value }) => Number(`${value}/`.startsWith(here));
  return [...links.filter((link, i) => links.findIndex(({ value }) => value === link.value) === i), ...inProjects.sort((a, b) => isHere(b) - isHere(a))];
}

/**
 * Leads to the projects that the sidebar has no room for, if there are any.
 * @param {string} typed
 * @returns {Command[]}
 */
export function projectSearch(typed) {
  const run = () => follow(`/projects?${new URLSearchParams({ q: typed })}`);
  return hasMoreProjects() ? [{ value: "projects", label: `Search projects for “${typed}”`, group: "Projects", run }] : [];
}

/** @returns {Command[]} */
export function generalActions() {
  const here = one("#board-link")?.getAttribute("href");
  const writable = one("#palette[data-writes]") ? projects() : [];
  const newTasks = writable.map(({ value, label }) => ({
    value: `${value}/new`, label: "New task", hint: label, group: "Actions", mark: icon("plus"), minor: value !== here, run: () => follow(`${value}/new`, true),
  }));
  const help = { value: "keys", label: "Keyboard shortcuts", group: "Actions", mark: icon("file"), minor: true, run: () => one("#show-keys")?.click() };
  return [...newTasks.sort((a, b) => Number(a.minor) - Number(b.minor)), ...viewActions(), help];
}

/**
 * The ways to group and to save the board or list that is shown.
 * @returns {Command[]}
 */
function viewActions() {
  const menu = /** @type {HTMLSelectElement | undefined} */ (one("#filters [name=group]"));
  const groupings = !menu ? [] : [...menu.options].filter(({ selected }) => !selected).map(({ value, label }) => ({
    value: `group ${value}`,
    label: value ? `Group by ${value}` : label,
    group: "Actions",
    run: () => {
      menu.value = value;
      menu.dispatchEvent(new Event("input", { bubbles: true }));
    },
  }));
  return [...groupings, ...all("#save-view").map((link) => commandOf(link, "Actions"))].map((command) => ({ ...command, mark: icon("filter"), minor: true }));
}

/** The controls of a task's page that a command goes to. */
const controls = {
  "Edit": "#edit-task",
  "Change status": "#set-column select",
  "Assign to": "#set-assignee select",
  "Set priority": "#set-priority select",
  "Set due date": "#set-due [type=date]",
  "Set parent": "#facts [data-picker=task]",
  "Add a label": "#add_label [required]",
  "Add a blocker": "#add_blocker [required]",
  "Add a subtask": "#add_subtask [required]",
  "Add a checklist item": "#add_checklist [required]",
  "Comment": "#comment textarea",
};

/** @param {HTMLElement | undefined} control */
function use(control) {
  control?.focus();
  if (!(control instanceof HTMLSelectElement)) control?.click();
  else if (control.dataset.picker) control.dispatchEvent(new MouseEvent("mousedown", { bubbles: true, cancelable: true }));
  else if (navigator.userActivation.isActive) control.showPicker?.();
}

/**
 * Browsers give the clipboard only to HTTPS and localhost.
 * @param {string} key
 * @returns {Command[]}
 */
function copyLink(key) {
  const run = () => navigator.clipboard.writeText(new URL(`/t/${key}`, location.href).href).then(() => toast(`Copied the link to ${key}`, "news"), () => toast("The browser did not let it be copied."));
  return navigator.clipboard ? [{ value: "copy", label: "Copy link", group: key, run }] : [];
}

/**
 * @param {HTMLElement} task
 * @returns {Command[]}
 */
export function openTaskActions(task) {
  const key = task.dataset.live?.match(/^\/t\/([\w-]+)/)?.[1].toUpperCase() ?? "This task";
  const fields = Object.entries(controls).filter(([, selector]) => one(selector, task));
  const buttons = all("#actions form button, #watch", task);
  return [
    ...fields.map(([label, selector], i) => ({ value: selector, label: `${label}…`, name: label, group: key, minor: i > 3, run: () => use(one(selector, task)) })),
    ...all("#actions a[href]", task).map((link) => commandOf(link, key)),
    ...buttons.map((button) => {
      const label = wordsOf(button);
      // A live update may since have made it another button.
      return { value: `button ${label}`, label, group: key, run: () => wordsOf(button) === label && button.click() };
    }),
    ...copyLink(key),
  ];
}

/**
 * What a card or a row offers without the server.
 * @param {Element} card
 * @param {string} key
 * @returns {Command[]}
 */
export function cardActions(card, key) {
  const mover = one(".mover", card);
  return [
    { value: "open", label: "Open", group: key, run: () => follow(`/t/${key}`) },
    ...(mover ? [{ value: "move", label: "Move…", group: key, run: () => mover.click() }] : []),
    ...copyLink(key),
  ];
}

/**
 * The rest of a card's actions, which depend on more than a card shows. Without the server there are none.
 * @param {string} key
 */
export function fetchActions(key) {
  return request(`/t/${key}/actions`).then((reply) => all("#actions a[href]", reply.page).map((link) => commandOf(link, key)), () => []);
}
