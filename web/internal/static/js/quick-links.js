// A link with data-quick changes what its region shows without leaving the page. One with data-escape also closes its form.
import { all, on, one, onLink } from "./dom.js";
import { isDraft, release } from "./draft.js";
import { forget } from "./draft-store.js";
import { visit } from "./live.js";
import { discard, unsavedIn } from "./save.js";

/** @param {HTMLElement} link */
async function follow(link) {
  const region = link.closest("[data-live]");
  const address = link.getAttribute("href") ?? "";
  if (!(region instanceof HTMLElement)) return location.assign(address);
  const form = link.closest("form");
  if (form) {
    release(form);
    forget(form);
    unsavedIn(form).forEach(discard);
  }
  const before = all("[autofocus]", region);
  await visit(region, address);
  const opened = all("[autofocus]", region).find((field) => !before.includes(field));
  (document.getElementById(link.dataset.escape ?? "") ?? opened)?.focus();
  if (/#(column|results)/.test(address) && !("more" in link.dataset)) document.getElementById(address.split("#")[1])?.scrollIntoView();
}

onLink("a[data-quick]", follow);

on("keydown", "form:has([data-escape])", (form, event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault(); // or it would close the panel too
  if (!isDraft(form)) one("[data-escape]", form)?.click();
});

// A click on a task's title or description edits it, unless it was meant for a link or a selection.
on("click", "[data-edit]", async (text, { target }) => {
  const link = one("#edit-task");
  if (!link || (target instanceof Element && target.closest("a")) || !getSelection()?.isCollapsed) return;
  await follow(link);
  one(`#editor [name=${text.dataset.edit}]`)?.focus();
});

on("docket:sent", "#task-head", () => {
  if (document.activeElement === document.body) one("#edit-task")?.focus({ preventScroll: true });
});

// A column loads more cards when it is scrolled near its end.
document.addEventListener("scroll", ({ target }) => {
  if (!(target instanceof HTMLElement) || target.scrollHeight - target.scrollTop > 1.5 * target.clientHeight) return;
  const more = one(":scope > [data-more]:not([aria-busy])", target);
  if (!more) return;
  more.ariaBusy = "true";
  follow(more).finally(() => (more.ariaBusy = null));
}, true);
