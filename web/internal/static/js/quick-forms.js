// A form with data-quick is sent without leaving the page. With data-quick="follow" its region then shows the page that it redirects to.
// data-repeat empties it at once for the next entry.
import { dialog, emit, on, one } from "./dom.js";
import { isDraft, keep, release } from "./draft.js";
import { forget } from "./draft-store.js";
import { keyName, newKey, setKey } from "./form-key.js";
import { allowLeaving, warnOfLeaving } from "./leaving.js";
import { refreshAll, visit } from "./live.js";
import { morph } from "./morph.js";
import { showPrompt } from "./prompt.js";
import { refusalIn, wasSaved } from "./request.js";
import { save, withdraw } from "./save.js";
import { toast } from "./toast.js";
import { removeNote, showNote } from "./unsaved-note.js";
import { earlierVersions, forgetVersions, rememberVersions } from "./versions.js";

/**
 * One sending of a form.
 * @typedef {object} Post
 * @property {HTMLFormElement} form
 * @property {Element | null} place the named element around it, which stays if a live update removes the form before the reply comes
 * @property {HTMLElement | null} submitter
 * @property {string} label the submitter's, which a live update may change
 * @property {FormData | URLSearchParams} body
 * @property {string} content the body without its key, to compare
 * @property {string} left the form's content just after it was sent, to tell whether it has been edited since
 * @property {HTMLInputElement} [entry] the field that was emptied
 * @property {string} typed what was in that field
 * @property {URLSearchParams[]} [earlier] the versions sent before it, if its form adds something each time
 * @property {boolean} inFields whether it was not saved, and the form's fields still show it
 */

/**
 * Each form's latest work. Posts go one at a time, so that entries typed in a row keep their order.
 * @type {WeakMap<HTMLFormElement, {content: string, finished: Promise<void>}>}
 */
const queues = new WeakMap();

/** @type {Map<Post, import("./save.js").Change>} */
const unsaved = new Map();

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

const textField = "textarea, input[type=text]";

/** @param {FormData} data */
function contentOf(data) {
  const fields = [...data].filter(([name]) => name !== keyName);
  return JSON.stringify(fields.map(([name, value]) => [name, value instanceof File ? value.size && [value.name, value.size, value.lastModified] : value]));
}

/**
 * @param {HTMLInputElement} entry
 * @param {string} value
 */
function fill(entry, value) {
  entry.value = value;
  emit(entry, "input");
}

/** @param {HTMLElement | null} button */
function labelOf(button) {
  if (button?.matches("[name=column]")) return `the move to ${button.getAttribute("value")}`;
  if (button?.matches("[name=place]")) return "the move";
  return button?.ariaLabel ?? `“${button?.innerText.trim()}”`;
}

on("submit", "form[method=post][data-quick]", (element, event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (element);
  const { submitter } = event;
  const data = new FormData(form, submitter);
  const content = contentOf(data);
  const entry = "repeat" in form.dataset ? /** @type {HTMLInputElement | undefined} */ (one("[required]", form)) : undefined;
  if (queues.get(form)?.content === content && !entry) return; // it is on its way
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams([...data].map(([name, value]) => [name, String(value)]));
  const typed = entry?.value ?? "";
  // A prompt with text keeps its key until it is answered, so that whatever it sends meanwhile is known as a version of this.
  const keepsKey = form.matches(`#prompt-form:has(${textField})`);
  const earlier = entry || keepsKey ? earlierVersions(body) : undefined;
  if (keepsKey) rememberVersions(body, earlier ?? []);
  else setKey(form, newKey());
  if (entry) fill(entry, "");
  removeSavedNote(form);
  refusals.get(form)?.remove();
  /** @type {Post} */
  const post = { form, place: form.closest("[id]:not(form)"), submitter, label: labelOf(submitter), body, content, left: contentOf(new FormData(form)), entry, typed, earlier, inFields: false };
  sendInTurn(post);
});

/** @param {Post} post */
function sendInTurn(post) {
  warnOfLeaving(post);
  enqueue(post, () => {
    allowLeaving(post); // save warns from here on
    return send(post);
  });
}

/**
 * @param {Post} post
 * @param {() => Promise<void>} work
 */
function enqueue({ form, content }, work) {
  form.ariaBusy = "true";
  const worked = Promise.resolve(queues.get(form)?.finished).then(work);
  const finished = worked.catch(() => {}).then(() => {
    if (queues.get(form)?.finished !== finished) return;
    queues.delete(form);
    form.ariaBusy = null;
  });
  queues.set(form, { content, finished });
  return worked.then(); // a promise of its own, so that a failure is shown
}

/** @param {Post} post */
function send(post) {
  const { form, body } = post;
  replaceEarlier(post);
  /** @type {import("./save.js").Change} */
  const change = {
    address: form.getAttribute("action") ?? "",
    body,
    earlier: post.earlier,
    place: form.closest("[popover]")?.closest("li") ?? form,
    what: "",
    answered(reply, toEarlier) {
      const show = () => showResult(post, reply, toEarlier);
      return unsaved.delete(post) ? enqueue(post, show) : show();
    },
    failed() {
      unsaved.set(post, change);
      post.inFields = leaveInFields(post);
      if (post.inFields && post.earlier) rememberVersions(body, post.earlier);
      change.what = post.inFields ? "" : describe(post);
    },
    // The fields may have been edited since, and what is posted must be what they show.
    retry() {
      if (post.inFields) submitAgain(post);
      else if (withdraw(change)) sendInTurn(post);
    },
    discarded() {
      unsaved.delete(post);
      forgetVersions(body);
      if (post.inFields || body instanceof FormData) {
        setKey(form, newKey());
        form.reset();
        dropDraft(form);
      }
      refreshAll();
    },
  };
  return save(change);
}

/**
 * A live update may have removed the button that was pressed, as it does "Send to NAME". A hidden copy then sends its value.
 * @param {Post} post
 */
function submitAgain({ form, submitter }) {
  if (!submitter || form.contains(submitter)) return form.requestSubmit(submitter);
  const copy = form.appendChild(Object.assign(/** @type {HTMLElement} */ (submitter.cloneNode(true)), { hidden: true }));
  form.requestSubmit(copy);
  copy.remove();
}

/**
 * Lets a post take the place of the unsaved ones that it repeats or corrects. Only a repeat or a later version keeps the key.
 * @param {Post} post
 */
function replaceEarlier(post) {
  for (const [earlier, change] of unsaved) {
    const repeated = earlier.content === post.content;
    // Entries that were typed in a row are all meant, even if one has been put back in the field.
    const corrected = earlier.inFields && (!post.entry || post.body.get(keyName) === earlier.body.get(keyName));
    if (earlier.form !== post.form || !(repeated || corrected)) continue;
    post.body.set(keyName, repeated || post.earlier ? String(earlier.body.get(keyName)) : newKey());
    withdraw(change);
    unsaved.delete(earlier);
  }
}

/**
 * Puts an unsaved post back in its form's fields, with its key, and reports whether it could.
 * It cannot if the form has only buttons or files, or if the next entry is already being typed.
 * @param {Post} post
 */
function leaveInFields({ form, body, entry, typed }) {
  if (entry ? entry.value !== "" : !one("textarea, select, input:not([type=hidden], [type=file])", form)) return false;
  setKey(form, String(body.get(keyName)));
  if (entry) fill(entry, typed);
  else keep(form);
  return true;
}

/** @param {Post} post */
function describe({ body, typed, label }) {
  const files = [...body.values()].filter((value) => value instanceof File).map((file) => file.name);
  return typed ? `“${typed}”` : files.join(", ") || label;
}

/** @param {HTMLFormElement} form one whose content was saved or discarded */
function dropDraft(form) {
  release(form);
  forget(form);
}

/**
 * @param {Post} post
 * @param {import("./request.js").Reply} reply
 * @param {boolean} toEarlier whether the reply is to an earlier version, so that this one was not posted
 */
async function showResult(post, reply, toEarlier) {
  const { form, body, left, entry, typed, inFields } = post;
  const done = wasSaved(reply);
  if (inFields || (post.earlier && !entry)) setKey(form, newKey());
  if (done && (toEarlier || isEditedSince(post))) return showEarlierSaved(post, reply);
  forgetVersions(body);
  if (entry && inFields && done) fill(entry, "");
  if (contentOf(new FormData(form)) === left && (done || "auto" in form.dataset)) dropDraft(form);
  const region = form.closest("[data-live]");
  if (!done) {
    showRefusal(form, reply);
  } else if (form.matches("[action$='/start'], [action$='/start-several']") && reply.location) {
    setKey(form, String(body.get(keyName))); // another press, while the next page loads, starts nothing more
    dialog("prompt").close();
    return location.assign(reply.location);
  } else if (form.closest("#prompt")) {
    const origin = askedFor.get(form);
    if (origin) dropDraft(origin);
    dialog("prompt").close();
  } else if (form.dataset.quick === "follow" && region instanceof HTMLElement) {
    await visit(region, reply.location || (one("[data-escape]", form)?.getAttribute("href") ?? ""));
  }
  await refreshAll();
  if (entry && !inFields && !done) putBack(entry, typed);
  if (done && reply.location && form.action.endsWith("/new")) showAdded(reply.location, !form.closest("#prompt"));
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
  const added = form.action.endsWith("/new") && reply.location ? ` as ${reply.location.split("/").pop()}` : "";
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
  await refreshAll();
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
  if (!card || !inPlace) toast(Object.assign(document.createElement("a"), { href: path, textContent: `Added ${key}` }), "news");
}

// Ctrl+Enter sends a form, with its data-default button if it has one, except in a question, where it would approve.
on("keydown", "form:not(.question *) textarea", (text, event) => {
  const form = text.closest("form");
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit(one("[data-default]", form));
});
