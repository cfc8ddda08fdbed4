import { parsePage } from "./dom.js";
import { fetchWithProof } from "./proof.js";

/**
 * @typedef {object} Reply
 * @property {number} status
 * @property {string} location where a redirect leads, which is not followed
 * @property {Document} page
 */

/** An error whose message is for the person. */
export class Trouble extends Error {}

/**
 * @param {string} address
 * @param {FormData | URLSearchParams} [body] makes it a post
 * @returns {Promise<Reply>}
 */
export async function request(address, body) {
  let reply, text;
  try {
    reply = await fetchWithProof(address, { method: body ? "POST" : "GET", body, headers: { "Docket-Script": "1" } });
    text = await reply.text();
  } catch {
    throw new Trouble("Docket cannot be reached. What you typed is still here: try again in a moment.");
  }
  const status = Number(reply.headers.get("Docket-Status"));
  const location = reply.headers.get("Location") ?? "";
  if (!status) throw new Trouble("Docket did not answer. What you typed is still here: try again in a moment.");
  if (location.startsWith("/login")) throw new Trouble("You are signed out. Sign in from another tab, and what you typed will still be here.");
  return { status, location, page: parsePage(text) };
}

/** @param {Reply} reply */
export function refusalIn(reply) {
  return reply.page.querySelector("[role=alert]")?.textContent?.trim() ?? "That did not work.";
}
