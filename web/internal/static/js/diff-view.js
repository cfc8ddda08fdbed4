// Loads a diff, and more of it, in place. Only a page with a diff loads this.
import { all, one, onLink } from "./dom.js";
import { showLineNotes } from "./line-notes.js";
import { refusalIn, request, UserError } from "./request.js";

/**
 * Replaces a link by what it leads to. If that fails, the link stays for another try.
 * @param {HTMLElement} link
 */
async function load(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  delete link.dataset.eager;
  try {
    const reply = await request(link.getAttribute("href") ?? "");
    const loaded = one(`.${link.parentElement?.classList[0]}`, reply.page);
    if (!loaded) throw new UserError(refusalIn(reply));
    const [focused, parts] = [link === document.activeElement, all(":scope > *", loaded)];
    link.replaceWith(...parts);
    if (focused && parts[0]) (one("summary", parts[0]) ?? Object.assign(parts[0], { tabIndex: -1 })).focus({ preventScroll: true });
  } finally {
    link.ariaBusy = null;
  }
}

function update() {
  for (const link of all(".diff-more[data-eager]")) if (link.checkVisibility()) load(link);
  showLineNotes();
}

onLink(".diff-more", load);
document.addEventListener("toggle", update, true);
new MutationObserver(update).observe(document.body, { childList: true, subtree: true });
update();
