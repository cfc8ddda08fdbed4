// Runs the dialog in which the browser uses or makes a passkey. Only a page that has the dialog loads this, and save.js when a reply has it.
// See web/passkey_prompt.go.
import { one } from "./dom.js";

const fieldName = "docket-passkey";

/**
 * The server's options, whose bytes are in base64url. Browsers have their own functions for this only since 2025.
 * @typedef {{type: "public-key", id: string}} Descriptor
 * @typedef {{challenge: string, user: {id: string}, allowCredentials?: Descriptor[], excludeCredentials?: Descriptor[]}} Options
 */

/** @param {string} text */
const toBytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));

/** @param {ArrayBuffer} bytes */
const toText = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** @param {Descriptor[]} [descriptors] */
const withByteIDs = (descriptors = []) => descriptors.map((each) => ({ ...each, id: toBytes(each.id) }));

/**
 * @param {Options & PublicKeyCredentialCreationOptions} options
 * @param {AbortSignal} signal
 */
async function create(options, signal) {
  const user = { ...options.user, id: toBytes(options.user.id) };
  const publicKey = { ...options, user, challenge: toBytes(options.challenge), excludeCredentials: withByteIDs(options.excludeCredentials) };
  const { id, type, response } = /** @type {PublicKeyCredential} */ (await navigator.credentials.create({ publicKey, signal }));
  const made = /** @type {AuthenticatorAttestationResponse} */ (response);
  const parts = { clientDataJSON: toText(made.clientDataJSON), attestationObject: toText(made.attestationObject), transports: made.getTransports?.() };
  return JSON.stringify({ id, rawId: id, type, response: parts });
}

/**
 * @param {Options} options
 * @param {AbortSignal} signal
 */
async function sign(options, signal) {
  const publicKey = { ...options, challenge: toBytes(options.challenge), allowCredentials: withByteIDs(options.allowCredentials) };
  const { id, type, response } = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ publicKey, signal }));
  const { clientDataJSON, authenticatorData, signature } = /** @type {AuthenticatorAssertionResponse} */ (response);
  const parts = { clientDataJSON: toText(clientDataJSON), authenticatorData: toText(authenticatorData), signature: toText(signature) };
  return JSON.stringify({ id, rawId: id, type, response: parts });
}

/** @param {unknown} error */
function explain(error) {
  if (!window.PublicKeyCredential) return "This browser cannot use passkeys here. Try another.";
  if (error instanceof DOMException && error.name === "InvalidStateError") return "That device already has a passkey for your account. Use another.";
  return "No passkey was used. Try again, or cancel.";
}

/**
 * Shows the dialog, and asks the browser at once unless it has a problem to read first.
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<string>} the browser's reply, or nothing if the person cancelled. The dialog is then gone.
 */
function ask(dialog) {
  const { options, creates } = one("form", dialog)?.dataset ?? {};
  const problem = one("[role=status]", dialog);
  let asking = new AbortController();
  dialog.removeAttribute("open"); // it comes open for browsers without scripts, but is not modal so
  dialog.showModal();
  return new Promise((resolve) => {
    async function use() {
      asking.abort();
      const { signal } = (asking = new AbortController());
      problem?.replaceChildren();
      try {
        resolve(await (creates === undefined ? sign : create)(JSON.parse(options ?? ""), signal));
      } catch (error) {
        if (!signal.aborted) problem?.replaceChildren(explain(error));
      }
    }
    dialog.addEventListener("close", () => {
      asking.abort();
      dialog.remove();
      resolve("");
    });
    one("[data-use]", dialog)?.addEventListener("click", use);
    if (options && !problem?.textContent) use();
  });
}

/**
 * The latest confirmation. A browser can ask for only one at a time.
 * @type {Promise<unknown>}
 */
let turn = Promise.resolve();

/**
 * Adds an assertion to a script's post, with the dialog that came in its refusal.
 * @param {HTMLElement} dialog
 * @param {FormData | URLSearchParams} body
 * @returns {Promise<boolean>} false if the person cancelled
 */
export function confirm(dialog, body) {
  const confirmed = turn.then(async () => {
    const shown = document.body.appendChild(/** @type {HTMLDialogElement} */ (dialog));
    const assertion = await ask(shown);
    shown.close();
    if (assertion) body.set(fieldName, assertion);
    return assertion !== "";
  });
  turn = confirmed;
  return confirmed;
}

// The dialog that came with the page posts its own form.
const onPage = one("#passkey");
if (onPage instanceof HTMLDialogElement) {
  addEventListener("pagehide", () => onPage.close()); // Back must not find it saying that nothing has been changed
  ask(onPage).then((reply) => {
    if (!reply) return;
    one(`[name=${fieldName}]`, onPage)?.setAttribute("value", reply);
    one("[data-use]", onPage)?.setAttribute("disabled", "");
    onPage.querySelector("form")?.requestSubmit();
  });
}
