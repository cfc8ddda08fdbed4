// Makes an element like a newer copy of it with the fewest changes, so that focus, scrolling and drafts stay.
import { differs, holdsDraft, isDraft } from "./draft.js";
import { isKeyField } from "./form-key.js";

/** Attributes that the browser or a script sets, which must stay although the server's copy lacks them. */
const clientAttributes = new Set(["open", "style", "aria-busy", "data-fit", "data-heading"]);

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.getAttribute("id") : null);

/** @param {Node} node */
const kindOf = (node) => `${node.nodeName} ${node instanceof Element ? node.classList[0] : ""}`;

/**
 * @param {Element} element changed even if it is itself a draft
 * @param {Element} latest
 */
export function morph(element, latest) {
  const focused = document.activeElement;
  const known = new Map([...element.querySelectorAll("[id]")].map((found) => [idOf(found), found]));
  copyAttributes(element, latest);
  morphChildren(element, latest, known);
  // Moving an element takes its focus away.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * @param {Element} element
 * @param {Element} latest
 */
function copyAttributes(element, latest) {
  for (const name of element.getAttributeNames()) {
    if (!latest.hasAttribute(name) && !clientAttributes.has(name)) element.removeAttribute(name);
  }
  for (const { name, value } of latest.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

/**
 * @param {Node} node
 * @param {Node} latest
 * @param {Map<string | null, Element>} known
 */
function update(node, latest, known) {
  // A form keeps its key. If an update changed it between two clicks, the server would apply the form twice.
  if (isKeyField(node) && isKeyField(latest)) return node;
  // An element with data-fixed has an id, and only scripts change it once it has been filled.
  if (node instanceof Element && node.hasAttribute("data-fixed") && node.hasChildNodes()) return node;
  // Most of a board is unchanged, which the browser finds out far sooner. Only a form can differ without showing it.
  if (node.isEqualNode(latest) && !(node instanceof Element && (node.matches("form") || node.querySelector("form")))) return node;
  if (!(node instanceof Element && latest instanceof Element)) {
    if (node.nodeValue !== latest.nodeValue) node.nodeValue = latest.nodeValue;
  } else if (!isDraft(node)) {
    copyAttributes(node, latest);
    morphChildren(node, latest, known);
    if (node instanceof HTMLFormElement && node.method === "post" && differs(node)) node.reset();
  } else {
    // A draft is left alone but for its parts with data-current, such as a button that names whom it sends to.
    for (const part of latest.querySelectorAll("[data-current]")) {
      const old = known.get(idOf(part));
      if (old) update(old, part, known);
    }
  }
  return node;
}

/**
 * @param {Element} parent
 * @param {Element} latest
 * @param {Map<string | null, Element>} known
 */
function morphChildren(parent, latest, known) {
  const unnamed = [...parent.childNodes].filter((child) => !idOf(child));
  const wanted = new Set([...latest.childNodes].map((child) => {
    const like = idOf(child) ? -1 : unnamed.findIndex((old) => kindOf(old) === kindOf(child));
    const old = like < 0 ? known.get(idOf(child)) : unnamed.splice(like, 1)[0];
    return update(old?.nodeName === child.nodeName ? old : document.importNode(child), child, known);
  }));
  for (const child of [...parent.childNodes]) {
    if (!wanted.has(child) && !holdsDraft(child)) child.remove();
  }
  let at = parent.firstChild;
  for (const child of wanted) {
    while (at && !wanted.has(at)) at = at.nextSibling;
    if (child === at) at = at.nextSibling;
    else parent.insertBefore(child, at);
  }
}
