// A form with data-quick is sent without leaving the page. With data-quick="follow" its region then shows the page that it redirects to,
// and with "leave" the browser goes there. data-repeat empties it at once for the next entry.
import { on, one } from "./dom.js";
import { keep } from "./draft.js";
import { keyName, newKey, setKey } from "./form-key.js";
import { contentOf, dropDraft, fill, textField } from "./form-post.js";
import { removeEarlierResult, showResult } from "./form-result.js";
import { allowLeaving, warnOfLeaving } from "./leaving.js";
import { refreshAll } from "./live.js";
import { removePending, showPending } from "./pending.js";
import { pendingOf } from "./pending-forms.js";
import { save, withdraw } from "./save.js";
import { takeTurn } from "./turns.js";
import { earlierVersions, forgetVersions, rememberVersions } from "./versions.js";

/** @typedef {import("./form-post.js").Post} Post */

/**
 * Each form's latest work. A post waits until the form has shown the reply to the one before.
 * @type {WeakMap<HTMLFormElement, {content: string, finished: Promise<void>}>}
 */
const queues = new WeakMap();

/** @type {Map<Post, import("./save.js").Change>} */
const unsaved = new Map();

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
  const label = labelOf(submitter);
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
  removeEarlierResult(form);
  const pending = pendingOf(form, submitter, data);
  /** @type {Post} */
  const post = { form, place: form.closest("[id]:not(form)"), submitter, label, body, content, left: contentOf(new FormData(form)), entry, typed, earlier, pending, inFields: false };
  sendInTurn(post);
});

/** @param {Post} post */
function sendInTurn(post) {
  warnOfLeaving(post);
  showPending(post.pending, "sending");
  const turn = takeTurn();
  if (post.body instanceof FormData) turn.end(); // files may take minutes, so they hold up nothing
  enqueue(post, () => {
    allowLeaving(post); // save warns from here on
    return send(post, turn);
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

/**
 * @param {Post} post
 * @param {import("./turns.js").Turn} turn
 */
function send(post, turn) {
  const { form, body, pending } = post;
  replaceEarlier(post);
  pending.sent?.();
  /** @type {import("./save.js").Change} */
  const change = {
    address: form.getAttribute("action") ?? "",
    body,
    earlier: post.earlier,
    follower: form.dataset.quick === "follow" ? form.closest("[data-live]") : null,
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
      if (post.inFields) removePending(pending);
      else showPending(pending, "failed");
    },
    // The fields may have been edited since, and what is posted must be what they show.
    retry() {
      if (post.inFields) submitAgain(post);
      else if (withdraw(change)) sendInTurn(post);
    },
    discarded() {
      unsaved.delete(post);
      removePending(pending);
      forgetVersions(body);
      if (post.inFields || body instanceof FormData) {
        setKey(form, newKey());
        form.reset();
        dropDraft(form);
      }
      refreshAll();
    },
  };
  return save(change, turn);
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
    if (earlier !== post) removePending(earlier.pending);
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

// Ctrl+Enter sends a form, with its data-default button if it has one, except in a question, where it would approve.
on("keydown", "form:not(.question *) textarea", (text, event) => {
  const form = text.closest("form");
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit(one("[data-default]", form));
});
