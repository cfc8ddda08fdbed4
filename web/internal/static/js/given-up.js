// Giving up a request cannot stop a change that the server has already begun to commit. This tells the person if it was saved.
import { findSaved } from "./request.js";
import { toast } from "./toast.js";

/** How long after it first denies having a post the server may still make its change, in milliseconds. See board.Once. */
const longestWrite = 120_000;

/**
 * @typedef {object} Watch
 * @property {string} address
 * @property {URLSearchParams[]} bodies
 * @property {string} message
 * @property {number} checks how many have been asked for since the current one began
 * @property {number} [deniedAt]
 */

/** @type {Set<Watch>} */
const watches = new Set();

/**
 * @param {string} address
 * @param {URLSearchParams[]} bodies the posts that were given up
 * @param {string} message what to say if one proves to be saved
 */
export function watchGivenUp(address, bodies, message) {
  if (bodies.length === 0) return;
  const watch = { address, bodies, message, checks: 0 };
  watches.add(watch);
  check(watch);
}

/** Call it when the board has changed. */
export function checkGivenUp() {
  watches.forEach(check);
}

/** @param {Watch} watch */
async function check(watch) {
  if (watch.checks++ > 0) return;
  const saved = await findSaved(watch.address, watch.bodies).catch(() => "unknown");
  const again = watch.checks > 1;
  watch.checks = 0;
  if (saved && saved !== "unknown") {
    watches.delete(watch);
    toast(watch.message);
  } else if (again) {
    await check(watch);
  } else if (!saved) {
    watch.deniedAt ??= Date.now();
    if (Date.now() - watch.deniedAt > longestWrite) watches.delete(watch);
  }
}
