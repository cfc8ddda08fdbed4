// Reloads a list of channels every second while a notification waits to be sent. The live stream does not report deliveries.
import { one } from "./dom.js";
import { refresh } from "./live.js";

const interval = 1000;

/** @param {HTMLElement} list */
async function watch(list) {
  if (!document.hidden && one("[data-waiting]", list)) await refresh(list).catch(() => {});
  setTimeout(watch, interval, list);
}

const list = one("#channels");
if (list) setTimeout(watch, interval, list);
