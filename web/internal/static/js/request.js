import { delay, emit, parsePage } from "./dom.js";
import { newKey, setKey } from "./form-key.js";
import { fetchWithProof } from "./proof.js";

/**
 * @typedef {object} Reply
 * @property {number} status
 * @property {string} location where a redirect leads, which is not followed
 * @property {Headers} headers
 * @property {Document} page
 * @property {Promise<CarriedPage | undefined>[]} regions those that the post asked for, each as it arrives
 */

/** @typedef {{status: number, html: string, state?: import("./stream.js").LiveState}} CarriedPage See web/regions.go. */

/**
 * @typedef {object} Post
 * @property {FormData | URLSearchParams} body
 * @property {AbortSignal} signal
 * @property {string[]} [regions] the addresses of pages for the reply to carry
 * @property {boolean} [check] only asks for the reply that the same post was given before
 */

/** An error whose message is for the person. */
export class UserError extends Error {}

/** An error that lasts only until the server answers again. */
export class Outage extends UserError {}

/** A read that hangs would hold up every later update of its region. */
const readTimeout = 30_000;

/** How far the server's clock is ahead of this one, in milliseconds. */
let skew = 0;

/** Resolves when the latest offer of Undo is shown. The first has to fetch its script. */
export let undoOffered = Promise.resolve();

/**
 * A change says when it was sent, and the server answers 408 if that was long ago. See web/stale_post.go.
 * It is then sent once more, since the server may have woken up, or this clock may have been wrong.
 * @param {string} address
 * @param {Post} [post]
 * @returns {Promise<Reply>}
 */
export async function request(address, post) {
  if (!(post?.body instanceof URLSearchParams) || post.check) return send(address, post, post?.check ? { "Docket-Check": "1" } : {});
  for (let tries = 0; tries < 2; tries++) {
    const reply = await send(address, post, { "Docket-Time": String(Date.now() + skew) });
    if (reply.status !== 408) return reply;
  }
  throw new Outage("It took too long to reach Docket.");
}

/** @param {string} address a region's, of which the server then sends only the main element */
export async function requestUpdate(address) {
  const reply = await send(address, undefined, { "Docket-Update": "1" });
  // Other browsers may get the same rendering, so its forms have no keys yet.
  for (const form of reply.page.forms) setKey(form, newKey());
  return reply;
}

/**
 * @param {string} address
 * @param {Post | undefined} post
 * @param {Record<string, string>} extraHeaders
 * @returns {Promise<Reply>}
 */
async function send(address, post, extraHeaders) {
  const headers = { "Docket-Script": "1", ...(post?.regions?.length && { "Docket-Regions": post.regions.join(" ") }), ...extraHeaders };
  const signal = post?.signal ?? AbortSignal.timeout(readTimeout);
  let reply, text;
  /** @type {Reply["regions"]} */
  let regions = [];
  try {
    reply = await fetchWithProof(address, { method: post ? "POST" : "GET", body: post?.body, headers, signal });
    if (reply.body && reply.headers.get("Content-Type") === "application/x-ndjson") {
      const pages = pagesIn(reply.body);
      text = /** @type {CarriedPage} */ ((await pages.next()).value).html;
      regions = (post?.regions ?? []).map(() => Promise.race([pages.next().then(({ value }) => value, () => undefined), delay(readTimeout)]));
    } else {
      text = await reply.text();
    }
  } catch {
    throw new Outage("Docket cannot be reached.");
  }
  const status = Number(reply.headers.get("Docket-Status"));
  const location = reply.headers.get("Location") ?? "";
  if (!status) throw new Outage("Docket did not answer.");
  skew = Number(reply.headers.get("Docket-Time")) - Date.now();
  if (location.startsWith("/login")) throw new Outage("You are signed out. Sign in from another tab, and what you typed will still be here.");
  const undo = reply.headers.get("Docket-Undo");
  if (undo) undoOffered = import("./undo.js").then(({ offer }) => offer(undo), () => {});
  if (status < 500) emit(document.body, "docket:reached");
  return { status, location, headers: reply.headers, page: parsePage(text), regions };
}

/**
 * @param {NonNullable<Response["body"]>} body lines of JSON
 * @returns {AsyncGenerator<CarriedPage, undefined>}
 */
async function* pagesIn(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let line = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const [first, ...rest] = piece.value.split("\n");
    line += first;
    for (const next of rest) {
      yield JSON.parse(line);
      line = next;
    }
  }
}

/** @param {{page: Document}} reply */
export function refusalIn(reply) {
  return reply.page.querySelector("[role=alert]")?.textContent?.trim() ?? "That did not work.";
}

/**
 * The server says 208 to a repeat whose first reply it no longer has.
 * @param {Reply} reply
 */
export const wasSaved = (reply) => reply.status === 303 || reply.status === 208;

/**
 * Asks whether any of some posts took effect, without making them. It throws if the server cannot say.
 * @param {string} address
 * @param {URLSearchParams[]} bodies
 * @param {AbortSignal} [signal]
 * @returns {Promise<{body: URLSearchParams, reply: Reply} | undefined>} the first that did
 */
export async function findSaved(address, bodies, signal = AbortSignal.timeout(readTimeout)) {
  for (const body of bodies) {
    const reply = await request(address, { body, signal, check: true });
    if (wasSaved(reply)) return { body, reply };
    if (reply.status >= 500) throw new Outage(refusalIn(reply));
  }
  return undefined;
}
