// Posts a change. If no reply comes, a "Not saved" note appears beside it, until it is retried or discarded, or turns out to have arrived.
import { delay, one } from "./dom.js";
import { checkGivenUp, watchGivenUp } from "./given-up.js";
import { allowLeaving, warnOfLeaving } from "./leaving.js";
import { postForRegions, postWait } from "./live.js";
import { findSaved, Outage, refusalIn } from "./request.js";
import { toast } from "./toast.js";
import { takeTurn } from "./turns.js";
import { removeNote, showNote } from "./unsaved-note.js";

/**
 * @typedef {object} Change
 * @property {string} address
 * @property {FormData | URLSearchParams} body with its key
 * @property {URLSearchParams[]} [earlier] versions of it that may have arrived. If one has, this one is not posted.
 * @property {Element | null} [follower] the region that will show the page that it redirects to
 * @property {HTMLElement} place where its note goes
 * @property {string} what names the change in its note, or is empty if the note's place makes that clear
 * @property {(reply: import("./request.js").Reply, toEarlier: boolean) => Promise<unknown>} answered may come after failed
 * @property {() => void} failed
 * @property {() => void} retry
 * @property {() => void} discarded
 */

/** How long a post takes before the page says that it is still saving, and then that it is not saved, in milliseconds. */
const slow = 2000;
const tooSlow = 10_000;

/**
 * A mark stands in for a note that is out of sight.
 * @type {Map<Change, {note: HTMLElement, mark?: HTMLElement, sending: AbortController, checks: number}>}
 */
const unsaved = new Map();

/**
 * Resolves once the change is answered, or has its note.
 * @param {Change} change
 * @param {import("./turns.js").Turn} [turn] if it was taken earlier
 */
export async function save(change, turn = takeTurn()) {
  try {
    await saveInTurn(change, turn);
  } finally {
    turn.end();
  }
}

/**
 * @param {Change} change
 * @param {import("./turns.js").Turn} turn
 * @returns {Promise<void>}
 */
async function saveInTurn(change, turn) {
  withdraw(change);
  warnOfLeaving(change);
  const sending = new AbortController();
  const sent = turn.ready.then(() => post(change, sending.signal));
  let result;
  try {
    result = await (change.body instanceof FormData ? sent : inTime(sent, change.place)); // files take as long as they take
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    fail(change, error.message, sending);
    // The request goes on, since it may only be slow. If it broke, only its reply may have been lost.
    sent.then((late) => withdraw(change) && answer(change, late), () => check(change));
    return;
  }
  // This comes after the time limit, since a person may take a while to find their passkey.
  const prompt = one("#passkey", result.reply.page);
  if (prompt && (await import("./passkey.js").then(({ confirm }) => confirm(prompt, change.body), () => false))) return saveInTurn(change, turn);
  delay(postWait).then(turn.end); // a slow region holds up nothing either
  await answer(change, result);
}

/**
 * @typedef {object} Result
 * @property {FormData | URLSearchParams} body the version that the reply is for
 * @property {import("./request.js").Reply} reply
 */

/** @param {Change} change */
const versionsOf = ({ body, earlier = [] }) => (body instanceof FormData ? [] : [body, ...earlier]);

/**
 * @param {Change} change
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
async function post(change, signal) {
  const { address, body, earlier } = change;
  const saved = earlier?.length && (await findSaved(address, versionsOf(change), signal));
  if (saved) return saved;
  const reply = await postForRegions(address, { body, signal }, change.follower);
  if (reply.status >= 500) throw new Outage(refusalIn(reply));
  return { body, reply };
}

/**
 * @param {Change} change
 * @param {Result} result
 */
function answer(change, { body, reply }) {
  allowLeaving(change);
  const toEarlier = body !== change.body;
  if (!toEarlier) watchGivenUp(change.address, change.earlier ?? [], "The version that you sent first has arrived late, and was saved too.");
  return change.answered(reply, toEarlier);
}

/**
 * @template T
 * @param {Promise<T>} sent
 * @param {HTMLElement} place
 * @returns {Promise<T>}
 */
function inTime(sent, place) {
  /** @type {HTMLElement | undefined} */
  let note;
  const timer = setTimeout(() => (note = showNote(place, "Saving…")), slow);
  /** @type {Promise<never>} */
  const late = new Promise((_, reject) => setTimeout(reject, tooSlow, new Outage("Docket has not answered.")));
  return Promise.race([sent, late]).finally(() => {
    clearTimeout(timer);
    note?.remove();
  });
}

/** @param {Change} change */
const headline = ({ what }) => (what ? `Not saved: ${what}.` : "Not saved.");

/**
 * @param {Change} change
 * @param {string} reason
 * @param {AbortController} sending
 */
function fail(change, reason, sending) {
  change.failed();
  const text = `${headline(change)} ${reason}`;
  const note = showNote(change.place, text, { Retry: change.retry, Discard: () => discard(change) });
  unsaved.set(change, { note, sending, checks: 0 });
  if (note.checkVisibility()) note.scrollIntoView({ block: "nearest" });
  else markHidden(); // its panel or prompt was closed meanwhile
}

/** Repeats each note that a closed panel or prompt hides: on its task's card, or else in a toast. */
export function markHidden() {
  for (const [change, state] of unsaved) {
    if (state.mark || state.note.checkVisibility()) continue;
    const key = taskOf(change);
    const card = one(`#card-${key}`);
    // A change without a name is in its form's fields, which must be seen before they are sent again.
    const text = change.what ? headline(change) : `Not saved: ${change.place.dataset.subject ?? (key ? `a change to ${key}` : "what you entered")}. Open it again to retry.`;
    const actions = { ...(change.what && { Retry: change.retry }), Discard: () => discard(change) };
    state.mark = card?.checkVisibility() ? showNote(card, text, actions) : toast(text);
  }
}

document.addEventListener("close", markHidden, true);

/**
 * An answer is posted to its question, so only its panel names the task.
 * @param {Change} change
 */
function taskOf({ address, place }) {
  const path = place.closest("#task")?.getAttribute("data-live") ?? address;
  return path.match(/^\/t\/([\w-]+)/)?.[1] ?? "";
}

/**
 * The server drops a change whose request is given up. One that it had already made stands, and the person is told.
 * @param {Change} change
 */
export function discard(change) {
  if (!withdraw(change)) return;
  change.discarded();
  watchGivenUp(change.address, versionsOf(change), "That change had already been saved, so it was not discarded.");
}

/**
 * Takes a change's note away, and gives up its request.
 * @param {Change} change
 * @returns {boolean} whether it was unsaved
 */
export function withdraw(change) {
  const state = unsaved.get(change);
  if (state) removeNote(state.note);
  if (state?.mark) removeNote(state.mark);
  state?.sending.abort();
  allowLeaving(change);
  return unsaved.delete(change);
}

/** @param {HTMLElement} place */
export const unsavedIn = (place) => [...unsaved.keys()].filter((change) => change.place === place);

/**
 * Asks the server whether a change has arrived after all, without making it. If it is called during a check, another check follows.
 * @param {Change} change
 */
async function check(change) {
  const state = unsaved.get(change);
  if (!state || change.body instanceof FormData || state.checks++ > 0) return;
  const { note, sending } = state;
  note.dataset.checking = "";
  const saved = await findSaved(change.address, versionsOf(change), sending.signal).catch(() => /** @type {const} */ ("unknown"));
  const again = state.checks > 1;
  state.checks = 0;
  if (saved && saved !== "unknown") {
    if (withdraw(change)) await answer(change, saved);
  } else if (again) {
    await check(change);
  } else if (!saved) {
    delete note.dataset.checking;
  }
}

/** Call it when the server has been heard from. A note then drops its reason, which is out of date. */
export function checkUnsaved() {
  checkGivenUp();
  for (const [change, { note }] of unsaved) {
    const text = note.firstChild;
    if (text && text.textContent !== headline(change)) text.textContent = headline(change);
    check(change);
  }
}

document.addEventListener("docket:updating", checkUnsaved);
