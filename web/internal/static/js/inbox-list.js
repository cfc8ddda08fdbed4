// Opens the inbox's rows beside the list without leaving the page. Where only one of the two fits, a row is an ordinary link.
import { all, isPlainClick, on, one } from "./dom.js";
import { holdsDraft } from "./draft.js";
import { refresh } from "./live.js";
import { morph } from "./morph.js";
import { markHidden } from "./save.js";

/**
 * Questions that were left with something typed in them, by the id of their pane.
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
 * The rest of the region's address is kept, since it holds the rows in their places.
 * @param {string} id
 * @param {string} href the item's own address, for a reload or Back
 */
async function open(id, href) {
  const inbox = one("#inbox");
  if (!inbox) return;
  const address = new URL(inbox.dataset.live ?? "", location.href);
  address.searchParams.set("open", id);
  inbox.dataset.live = address.pathname + address.search;
  history.replaceState(null, "", href);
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

// A list that is shown alone is left to shortcuts.js, which only moves the focus.
on("keydown", "body:has(#keys-on:checked):not(:has(dialog[open]))", (_, event) => {
  const typing = event.target instanceof Element && event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (!["j", "k"].includes(event.key) || typing || event.ctrlKey || event.metaKey || event.altKey || !one(".reading")?.checkVisibility()) return;
  event.preventDefault();
  step(event.key === "j" ? 1 : -1);
});

// An update never removes a draft, so the question that was left would stay on the page beside the new one.
on("docket:updated", "#inbox", (inbox) => {
  for (const pane of all(".reading", inbox)) {
    const earlier = setAside.get(pane.id);
    if (pane.id !== `reading-${inbox.dataset.open}`) {
      pane.remove();
      if (holdsDraft(pane)) setAside.set(pane.id, pane);
      markHidden();
    } else if (earlier) {
      setAside.delete(pane.id);
      morph(earlier, pane);
      pane.replaceWith(earlier);
    }
  }
});

// Back restores only what is on the page, so leaving would lose the rest.
addEventListener("beforeunload", (event) => {
  if ([...setAside.values()].some(holdsDraft)) event.preventDefault();
});

if (isSideBySide()) one(".inbox-row [aria-current]")?.scrollIntoView({ block: "nearest" });
