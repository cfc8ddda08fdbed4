// The toast that offers to undo the latest change. It is loaded with the first offer. See web/undo.go.
// Its form is an ordinary quick form, so it is sent once, and a refusal is shown as any other is.
import { on, one } from "./dom.js";
import { keyName, newKey } from "./form-key.js";
import { showToast, toast } from "./toast.js";

/** How long the toast stays, in milliseconds, unless it has the pointer or the focus. Ctrl+Z works after it has gone. */
const shownFor = 12_000;

const undoKeys = /Mac|iP/.test(navigator.platform) ? "Command+Z" : "Ctrl+Z";

/** The latest change's offer, until it is taken up or another change is sent. A page may come with one. */
let form = /** @type {HTMLFormElement | undefined} */ (one("#undo"));

/**
 * Where the focus was before it went to the toast.
 * @type {EventTarget | null}
 */
let cameFrom = null;

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} content
 */
function element(tag, attributes, ...content) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...content);
  return made;
}

/** @param {string} header the reply's Docket-Undo */
export function offer(header) {
  const { text, action } = Object.fromEntries(new URLSearchParams(header));
  if (!action) {
    toast(text, "news");
    return;
  }
  const back = location.pathname + location.search;
  form = element("form", { class: "toast undo", id: "undo", method: "post", action, "data-quick": "" },
    element("input", { type: "hidden", name: keyName, value: newKey() }),
    element("input", { type: "hidden", name: "back", value: back }),
    element("span", { id: "undo-text" }, text),
    element("button", { class: "button small", title: undoKeys, "aria-describedby": "undo-text", "aria-keyshortcuts": "Control+Z Meta+Z" }, "Undo"),
    element("span", { class: "unseen" }, `with ${undoKeys}.`),
    element("a", { class: "button quiet small", href: back, "data-close": "" }, "Dismiss"));
  showToast(form);
  hideLater(form);
}

/** @param {HTMLFormElement} shown */
function hideLater(shown) {
  setTimeout(() => {
    if (shown !== form) return; // it is gone, or is being sent
    if (shown.matches(":hover, :focus-within")) hideLater(shown);
    else shown.remove();
  }, shownFor);
}

function returnFocus() {
  if (one("#undo:focus-within") && cameFrom instanceof HTMLElement) cameFrom.focus();
}

on("focusin", "#undo", (shown, { relatedTarget }) => {
  if (!(relatedTarget instanceof Node && shown.contains(relatedTarget))) cameFrom = relatedTarget;
});

// These two come before the page's own listeners, which would close the panel and send the form.
addEventListener("click", (event) => {
  if (!(event.target instanceof Element && event.target.closest("#undo > a"))) return;
  event.preventDefault();
  returnFocus();
  one("#undo")?.remove();
}, true);

addEventListener("submit", ({ target }) => {
  if (target !== form) return;
  returnFocus();
  form = undefined;
}, true);

// After another change, Ctrl+Z would seem to be about that one.
on("docket:posting", "body", () => {
  form?.remove();
  form = undefined;
});

/** For Ctrl+Z: see shortcuts.js. */
export function undoLatest() {
  if (!form) return;
  if (!form.isConnected) showToast(form);
  form.requestSubmit(one("button", form));
}
