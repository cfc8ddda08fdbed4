// Shows the reply to a quick form: the page as it now is, or the refusal beside what was typed.
import { dialog, emit, focusCard, one } from "./dom.js";
import { isDraft, keep } from "./draft.js";
import { keyName, newKey, setKey } from "./form-key.js";
import { contentOf, dropDraft, fill, textField } from "./form-post.js";
import { refreshFrom, visit } from "./live.js";
import { morph } from "./morph.js";
import { removePending } from "./pending.js";
import { addsTask } from "./pending-forms.js";
import { showPrompt } from "./prompt.js";
import { refusalIn, wasSaved } from "./request.js";
import { toast } from "./toast.js";
import { removeNote, showNote } from "./unsaved-note.js";
import { forgetVersions } from "./versions.js";

/** @typedef {import("./form-post.js").Post} Post */

/**
 * The form that each prompt asks about, such as the list's selection for "Cancel them".
 * @type {WeakMap<Element, HTMLFormElement>}
 */
const askedFor = new WeakMap();

/**
 * The toast or note of each form's latest refusal, which its next sending makes out of date.
 * @type {WeakMap<HTMLFormElement, HTMLElement>}
 */
const refusals = new WeakMap();

/** @param {HTMLFormElement} form one that is being sent again */
export function removeEarlierResult(form) {
  removeSavedNote(form);
  refusals.get(form)?.remove();
}

/**
 * @param {Post} post
 * @param {import("./request.js").Reply} reply
 * @param {boolean} toEarlier whether the reply is to an earlier version, so that this one was not posted
 */
export async function showResult(post, reply, toEarlier) {
  const { form, body, left, entry, typed, inFields } = post;
  const done = wasSaved(reply);
  if (done && !toEarlier && post.pending.region) post.pending.state = "saved";
  else removePending(post.pending);
  if (inFields || (post.earlier && !entry)) setKey(form, newKey());
  if (done && (toEarlier || isEditedSince(post))) return showEarlierSaved(post, reply);
  forgetVersions(body);
  if (entry && inFields && done) fill(entry, "");
  if (contentOf(new FormData(form)) === left && (done || "auto" in form.dataset)) dropDraft(form);
  const follower = done && form.dataset.quick === "follow" && form.closest("[data-live]");
  if (!done) {
    // Updates remove an empty comment box from a task that has become read-only, or is gone.
    if (form.matches("#comment") && !post.pending.region?.contains(form)) post.pending.region?.append(form);
    showRefusal(form, reply);
    if (entry && !inFields) putBack(entry, typed);
  } else if (form.dataset.quick === "leave" && reply.location) {
    setKey(form, String(body.get(keyName))); // another press, while the next page loads, starts nothing more
    dialog("prompt").close();
    return location.assign(reply.location);
  } else if (form.closest("#prompt")) {
    const origin = askedFor.get(form);
    if (origin) dropDraft(origin);
    dialog("prompt").close();
    // With nowhere to go back to, the focus would stay in the form until the next frame, and take the next key.
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && form.contains(focused)) focused.blur();
  }
  if (follower instanceof HTMLElement) await visit(follower, reply.location || (one("[data-escape]", form)?.getAttribute("href") ?? ""), reply);
  else await refreshFrom(reply);
  if (done && reply.location && addsTask(form)) showAdded(reply.location, !form.closest("#prompt"));
  if (done) emit(post.place, "docket:sent");
}

/**
 * @param {HTMLInputElement} entry
 * @param {string} typed goes before whatever has been typed since
 */
function putBack(entry, typed) {
  fill(entry, entry.value ? `${typed} ${entry.value}` : typed);
}

/**
 * Whether a form holds a later version of what it sent. Text in an entry's field that was emptied is the next entry.
 * @param {Post} post
 */
function isEditedSince({ form, left, entry, typed, inFields }) {
  if (entry) return inFields && entry.value !== "" && entry.value !== typed;
  return form.matches(`#editor, #prompt-form:has(${textField})`) && isDraft(form) && contentOf(new FormData(form)) !== left;
}

/**
 * Leaves the later version in its form, and says that the server has an earlier one.
 * @param {Post} post
 * @param {import("./request.js").Reply} reply
 */
async function showEarlierSaved({ form, body, earlier, entry, typed, inFields }, reply) {
  if (entry && !inFields) putBack(entry, typed);
  const added = addsTask(form) && reply.location ? ` as ${reply.location.split("/").pop()}` : "";
  const text = `The earlier version was saved${added}, without your later changes.`;
  removeSavedNote(form);
  if (earlier) {
    const discard = () => {
      forgetVersions(body);
      removeSavedNote(form);
      form.reset();
      dropDraft(form);
      if (form.closest("#prompt")) dialog("prompt").close();
    };
    const note = showNote(form, entry || added ? `${text} Sending this adds another.` : text, { "Discard changes": discard });
    note.dataset.saved = "";
    note.scrollIntoView({ block: "nearest" });
  }
  if (!earlier || !form.checkVisibility()) toast(text); // the editor has its own Discard
  await refreshFrom(reply);
}

/** @param {HTMLElement} form */
function removeSavedNote(form) {
  const note = one(".unsaved[data-saved]", form);
  if (note) removeNote(note);
}

/**
 * @param {HTMLFormElement} form
 * @param {import("./request.js").Reply} reply
 */
function showRefusal(form, reply) {
  const again = reply.page.getElementById(form.getAttribute("id") ?? "");
  if (again?.getAttribute("action") === form.getAttribute("action") && one("[role=alert]", again)) {
    keep(form);
    morph(form, again);
    emit(form, "docket:refused");
    one("[role=alert]", form)?.scrollIntoView({ block: "nearest" });
    one("[aria-invalid]", form)?.focus();
  } else if (showPrompt(reply.page)) {
    askedFor.set(one("#prompt form") ?? form, askedFor.get(form) ?? form);
  } else if (form.matches(".adder") && form.checkVisibility()) {
    // A toast could cover the field that is to be corrected.
    const note = showNote(form, refusalIn(reply), { Dismiss: () => removeNote(note) });
    refusals.set(form, note);
    note.scrollIntoView({ block: "nearest" });
  } else {
    refusals.set(form, toast(refusalIn(reply)));
  }
}

/**
 * A new card goes to the end of its column, which may be out of sight.
 * @param {string} path
 * @param {boolean} inPlace
 */
function showAdded(path, inPlace) {
  const key = path.split("/").pop();
  const card = document.getElementById(`card-${key}`);
  card?.scrollIntoView({ block: "nearest" });
  if (!inPlace) focusCard(key);
  if (!card || !inPlace) toast(Object.assign(document.createElement("a"), { href: path, textContent: `Added ${key}` }), "news");
}
