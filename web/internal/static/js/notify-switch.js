// The Notifications page's switch for this browser. It is set to push, to open tabs only, or off, so nothing is shown twice.
import { all, on, one } from "./dom.js";
import { refreshAll } from "./live.js";
import { tabsNotify, tabsKey } from "./notify.js";
import { canPush, mend, remove, subscribe } from "./push.js";
import { UserError } from "./request.js";

const section = /** @type {HTMLElement} */ (one("#browser-notifications"));
const address = section.dataset.address ?? "";

/** This browser's row in the list of channels, if the server pushes to it. */
const device = () => one("#channels [data-fingerprint]")?.dataset;

/** @returns {"insecure" | "uninstalled" | "unsupported" | "blocked" | "push" | "tabs" | "off"} */
function state() {
  if (!isSecureContext) return "insecure";
  // iOS has notifications only for a site that was opened from the Home Screen.
  if (!("Notification" in window)) return "standalone" in navigator && !navigator.standalone ? "uninstalled" : "unsupported";
  if (Notification.permission === "denied") return "blocked";
  if (Notification.permission === "granted" && device()) return "push";
  return tabsNotify() ? "tabs" : "off";
}

function show() {
  const now = state();
  if (now === "push") localStorage.removeItem(tabsKey);
  for (const part of all("[data-state]", section)) {
    part.hidden = !part.dataset.state?.split(" ").includes(now) || ("push" in part.dataset && part.dataset.push !== String(canPush));
  }
}

async function askPermission() {
  if ((await Notification.requestPermission()) === "default") throw new UserError("The browser was not given permission. Try again, and choose Allow.");
  return Notification.permission === "granted";
}

async function turnOnPush() {
  if (await askPermission()) await subscribe(address);
}

async function turnOnTabs() {
  if (!(await askPermission())) return;
  try {
    new Notification("Notifications are on", { body: "New questions for you will look like this.", tag: tabsKey });
  } catch {
    throw new UserError("This browser cannot show notifications from a tab."); // phones grant the permission, and then refuse
  }
  await turnOff();
  localStorage.setItem(tabsKey, "on");
}

async function turnOff() {
  localStorage.removeItem(tabsKey);
  const channel = device()?.channel;
  if (channel) await remove(address, channel);
}

/** @type {{work: () => Promise<void>, done: Promise<void>} | undefined} */
let latest;

/**
 * Makes one change at a time. A repeated press adds nothing, and another button's press waits its turn.
 * @param {() => Promise<void>} work
 */
async function change(work) {
  if (latest?.work === work) return;
  const mine = (latest = { work, done: (latest?.done ?? Promise.resolve()).then(() => apply(work)) });
  await mine.done;
  if (latest === mine) latest = undefined;
}

/** @param {() => Promise<void>} work */
async function apply(work) {
  section.ariaBusy = "true";
  const focused = section.contains(document.activeElement);
  let problem = "";
  try {
    await work();
  } catch (error) {
    problem = error instanceof UserError ? error.message : "This browser could not reach its push service. It may be offline, in a private window, or have push switched off.";
  }
  await refreshAll();
  section.ariaBusy = null;
  one(".problem", section)?.replaceChildren(problem);
  show();
  if (focused && !one(":focus:not([hidden])", section)) one("button:not([hidden])", section)?.focus();
}

on("click", "#notify-push", () => change(turnOnPush));
on("click", "#notify-tabs", () => change(turnOnTabs));
on("click", "#notify-off", () => change(turnOff));

// Another tab, the site's settings or the list's Remove may have changed it.
for (const type of ["storage", "focus"]) addEventListener(type, show);
document.addEventListener("docket:updated", show);
show();
if (state() === "push") change(() => mend(address, device()?.fingerprint ?? ""));
