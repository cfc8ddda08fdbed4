// Remembers what was sent under a form's key until the person knows what became of it, also through a reload.
// A comment or a new task that is edited and sent again would be added twice if an earlier version had arrived.
import { keyName } from "./form-key.js";

/** @type {Map<string, string[]>} */
const sent = new Map(JSON.parse(sessionStorage.getItem("versions") ?? "[]"));

/** @param {FormData | URLSearchParams} body */
const keyOf = (body) => String(body.get(keyName));

function store() {
  try {
    sessionStorage.setItem("versions", JSON.stringify([...sent]));
  } catch {
    // Storage is full, and the page still has them.
  }
}

/** @param {FormData | URLSearchParams} body */
export function earlierVersions(body) {
  return (sent.get(keyOf(body)) ?? []).filter((version) => version !== String(body)).map((version) => new URLSearchParams(version));
}

/**
 * @param {FormData | URLSearchParams} body
 * @param {URLSearchParams[]} earlier
 */
export function rememberVersions(body, earlier) {
  sent.set(keyOf(body), [...earlier, body].map(String));
  store();
}

/** @param {FormData | URLSearchParams} body */
export function forgetVersions(body) {
  if (sent.delete(keyOf(body))) store();
}
