// While #first-call has data-poll, this reads that page until the assistant has called, and shows what it says.
import { parsePage } from "./dom.js";

const interval = 1500;

/** @param {HTMLElement} status */
async function check(status) {
  try {
    const reply = await fetch(status.dataset.poll ?? "", { redirect: "manual" });
    // Signed out, or revoked: no call will come.
    if (!reply.ok && reply.status < 500) return;
    const latest = parsePage(await reply.text()).getElementById(status.id);
    if (latest && !latest.dataset.poll) {
      delete status.dataset.poll;
      status.replaceChildren(...latest.childNodes);
      return;
    }
  } catch {
    // The server may be restarting.
  }
  setTimeout(check, interval, status);
}

const status = document.getElementById("first-call");
if (status?.dataset.poll) setTimeout(check, interval, status);
