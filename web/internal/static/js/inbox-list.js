// Opens the inbox's rows beside the list without leaving the page. Where only one of the two fits, a row is an ordinary link.
// Only the inbox loads this.
import { all, isPlainClick, on, one } from "./dom.js";
import { holdsDraft } from "./draft.js";
import { refresh } from "./live.js";
import { morph } from "./morph.js";
import { markHidden } from "./save.js";
import { toast } from "./toast.js";

/**
 * Questions that were left with something typed in them or an answer on its way, by the id of their pane.
 * @type {Map<string, HTMLElement>}
 */
const setAside = new Map();

const isSideBySide = () => Boolean(one("#inbox-list")?.checkVisibility() && one(".reading")?.checkVisibility());

/** The id of the item that is open, or that is on its way. */
function wanted() {
  const query = new URL(one("#inbox")?.dataset.live ?? "", location.href).searchParams;
  return query.get("open") ?? query.get("shown-open") ?? "";
}

/**
 * Opens an item as a new entry in the browser's history, so that Back returns to the one before.
 * @param {string} id
 * @param {string} href the item's own address
 */
function open(id, href) {
  if (id !== wanted()) {
    history.replaceState({ open: wanted() }, ""); // an address does not name an item that the page opened by itself
    history.pushState(null, "", href);
  }
  return show(id);
}

/**
 * The rest of the region's address is kept, since it holds the rows in their places.
 * @param {string} id
 */
async function show(id) {
  const inbox = one("#inbox");
  if (!inbox) return;
  const address = new URL(inbox.dataset.live ?? "", location.href);
  address.searchParams.set("open", id);
  inbox.dataset.live = address.pathname + address.search;
  document.getElementById(`row-${id}`)?.scrollIntoView({ block: "nearest" });
  // On a slow connection, a click meant for the chosen question must not decide the one that is still showing.
  const leaving = one(".reading");
  if (leaving && leaving.id !== `reading-${id}`) leaving.inert = true;
  try {
    await refresh(inbox);
  } finally {
    if (leaving && wanted() === id) leaving.inert = false;
  }
}

on("click", ".inbox-row a, [data-next]", async (link, event) => {
  if (!isPlainClick(event) || !isSideBySide()) return;
  event.preventDefault();
  await open(link.dataset.next ?? link.parentElement?.dataset.row ?? "", link.getAttribute("href") ?? "");
  one(".reading-body")?.focus();
});

/** @param {string} address */
function filtersIn(address) {
  const query = new URL(address, location.href).searchParams;
  return all("#filters select").map((menu) => query.get(menu.getAttribute("name") ?? "") ?? "").join("\n");
}

addEventListener("popstate", async () => {
  const inbox = one("#inbox");
  if (!inbox) return;
  const id = history.state?.open || new URLSearchParams(location.search).get("open");
  const refiltered = filtersIn(location.href) !== filtersIn(inbox.dataset.live ?? "");
  if (refiltered) inbox.dataset.live = location.pathname + location.search;
  if (id) await show(id);
  else if (refiltered) await refresh(inbox);
  if (refiltered) inbox.querySelector("form")?.reset();
});

/** @param {1 | -1} by */
function step(by) {
  const rows = all(".inbox-row");
  const row = rows[rows.findIndex((each) => each.dataset.row === wanted()) + by];
  const link = row && one("a", row);
  if (!link) return;
  if (!isSideBySide()) return link.click();
  link.focus({ preventScroll: true });
  return open(row.dataset.row ?? "", link.getAttribute("href") ?? "");
}

// A list that is shown alone is left to shortcuts.js, which only moves the focus. The body hears a key before that does.
document.body.addEventListener("keydown", (event) => {
  if (!one("#keys-on:checked") || one("dialog[open]")) return;
  const typing = event.target instanceof Element && event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (!["j", "k"].includes(event.key) || typing || event.ctrlKey || event.metaKey || event.altKey || !one(".reading")?.checkVisibility()) return;
  event.preventDefault();
  step(event.key === "j" ? 1 : -1);
});

/** @type {HTMLElement | undefined} */
let sending;
on("docket:updating", "#inbox", () => (sending = one(".reading:has([aria-busy])")));

// An update never removes a draft, so the question that was left would stay on the page beside the new one.
on("docket:updated", "#inbox", (inbox) => {
  if (sending && !sending.isConnected) putAside(sending); // its answer may yet fail
  for (const pane of all(".reading", inbox)) {
    const earlier = setAside.get(pane.id);
    if (pane.id !== `reading-${inbox.dataset.open}`) {
      pane.remove();
      if (holdsDraft(pane)) putAside(pane);
      markHidden();
    } else if (earlier) {
      setAside.delete(pane.id);
      morph(earlier, pane);
      pane.replaceWith(earlier);
    }
  }
  markUnsavedRows();
});

/** Marks the row of each question whose answer did not arrive or was refused, whether it is open or set aside. */
function markUnsavedRows() {
  const panes = [...setAside.values(), ...all(".reading")];
  for (const row of all(".inbox-row")) {
    const unsaved = panes.some((pane) => pane.id === `reading-${row.dataset.row}` && one("form [role=alert]", pane));
    const mark = one(".not-saved", row);
    if (!unsaved) mark?.remove();
    else if (!mark) row.prepend(Object.assign(document.createElement("span"), { className: "not-saved kind", textContent: "Not saved" }));
  }
}

// A note comes and goes with the network, and not with an update.
const notes = new MutationObserver(markUnsavedRows);
for (const inbox of all("#inbox")) notes.observe(inbox, { childList: true, subtree: true });

/** @param {HTMLElement} pane */
function putAside(pane) {
  setAside.set(pane.id, pane);
  notes.observe(pane, { childList: true, subtree: true });
  pane.addEventListener("docket:refused", tellOfRefusal);
}

/** @param {Event} event */
function tellOfRefusal({ target }) {
  if (target instanceof HTMLElement && !target.isConnected) toast(`Not saved: ${target.dataset.subject}. Open it again to see why.`);
}

// Back restores only what is on the page, so leaving would lose the rest.
addEventListener("beforeunload", (event) => {
  if ([...setAside.values()].some(holdsDraft)) event.preventDefault();
});

if (isSideBySide()) one(".inbox-row [aria-current]")?.scrollIntoView({ block: "nearest" });

// Where only one of the two fits, "‹ Inbox" goes back through the history to the list, so that Back then leaves the inbox.
// Each question's entry counts its steps from the list, or has 0 if it was not reached from there.
const from = new URL(document.referrer || "/", location.href);
if (one("#inbox[data-chosen]") && !history.state) {
  const isFromInbox = from.origin === location.origin && from.pathname === location.pathname;
  const before = Number(sessionStorage.getItem("steps-from-list"));
  const steps = !from.searchParams.has("open") ? 1 : before && before + 1;
  history.replaceState({ steps: isFromInbox && steps < history.length ? steps : 0 }, "");
}

on("click", ".to-list", (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  if (!history.state?.steps) return location.replace(link.getAttribute("href") ?? "");
  sessionStorage.setItem("left-row", `row-${wanted()}`);
  history.go(-history.state.steps);
});

function onShow() {
  sessionStorage.setItem("steps-from-list", history.state?.steps ?? 0);
  document.getElementById(sessionStorage.getItem("left-row") ?? "")?.scrollIntoView({ block: "nearest" });
  sessionStorage.removeItem("left-row");
}

addEventListener("pageshow", ({ persisted }) => persisted && onShow());
onShow();
