// Browsers send a host's cookies to all its ports, so over plain HTTP any other local server can get the session cookie.
// A change therefore also needs the proof, a second secret that only this origin's storage holds. See web/proof.go.
import { on, one, parsePage } from "./dom.js";

const storageKey = "proof";
const fieldName = "docket-proof";

const stored = () => localStorage.getItem(storageKey) ?? "";

/**
 * Posts with the proof. If the browser has lost it, this has the person sign in again and then repeats the post.
 * @param {string} address
 * @param {RequestInit} init
 * @returns {Promise<Response>} a refusal, if the person does not sign in
 */
export async function fetchWithProof(address, init) {
  const headers = new Headers(init.headers);
  if (init.method === "POST") headers.set("Docket-Proof", stored());
  const reply = await fetch(address, { ...init, headers });
  if (!reply.headers.has("Docket-Proof-Needed")) return reply;
  const page = parsePage(await reply.clone().text());
  return (await askToSignIn(page)) ? fetchWithProof(address, init) : reply;
}

/**
 * The open dialog's result, which all the posts that are refused meanwhile share.
 * @type {Promise<boolean> | undefined}
 */
let asking;

/**
 * Shows a refusal's form in a dialog, so that the page beneath keeps what was typed.
 * @param {Document} page
 */
function askToSignIn(page) {
  asking ??= new Promise((resolve) => {
    const dialog = Object.assign(document.createElement("dialog"), { className: "modal", ariaLabel: "Sign in again" });
    const form = /** @type {HTMLFormElement} */ (one("#sign-in-again", page));
    form.method = "dialog";
    dialog.append(form);
    dialog.addEventListener("close", () => {
      dialog.remove();
      asking = undefined;
      resolve(dialog.returnValue === "continue");
    });
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

/** Hides the password field of the form that asks for a sign-in, and leaves its Continue button. */
function stopAsking() {
  const question = one("#sign-in-again fieldset");
  if (question instanceof HTMLFieldSetElement) question.disabled = question.hidden = true;
}

/**
 * @param {string} password
 * @returns {Promise<string>} why it did not work, or nothing
 */
async function signInAgain(password) {
  try {
    const reply = await fetch("/login/again", { method: "POST", body: new URLSearchParams({ password }), headers: { "Docket-Script": "1" } });
    const proof = reply.headers.get("Docket-Proof");
    if (!proof) return one("[role=alert]", parsePage(await reply.text()))?.textContent ?? "You are signed out. Sign in from a new tab.";
    localStorage.setItem(storageKey, proof);
    return "";
  } catch {
    return "Docket cannot be reached. Try again in a moment.";
  }
}

on("submit", "#sign-in-again", async (form, event) => {
  const password = one("[type=password]:enabled", form);
  if (!(form instanceof HTMLFormElement && password instanceof HTMLInputElement)) return;
  event.preventDefault();
  if (password.readOnly) return; // a double click
  password.readOnly = true;
  const problem = await signInAgain(password.value);
  password.readOnly = false;
  one(".problem", form)?.replaceChildren(problem);
  if (problem) return password.select();
  stopAsking();
  form.requestSubmit(event.submitter);
});

// A sign-in from another tab serves too.
addEventListener("storage", ({ key, newValue }) => key === storageKey && newValue && stopAsking());

/**
 * Only a form that the browser itself is sending gets the proof, so that no draft that a script keeps can hold it.
 * @type {SubmitEvent | undefined}
 */
let submission;
// A listener that is added as the event sets out is the last to hear it. Its phase would not tell: Firefox sends a form before that ends.
addEventListener("submit", () => addEventListener("submit", (event) => (submission = event), { once: true }), true);
addEventListener("formdata", (event) => {
  const { target: form, formData } = /** @type {FormDataEvent} */ (event);
  if (submission?.target !== form || submission.defaultPrevented) return;
  submission = undefined;
  if (form instanceof HTMLFormElement && form.method === "post") formData.set(fieldName, stored());
}, true);

// A link cannot carry the proof, so an export is asked for with a form.
on("click", "a[data-export]", (link, event) => {
  if (!stored()) return;
  event.preventDefault();
  const form = Object.assign(document.createElement("form"), { method: "post", action: link.getAttribute("href"), hidden: true });
  form.append(Object.assign(document.createElement("input"), { name: fieldName, value: stored() }));
  document.body.append(form);
  form.submit();
  form.remove();
});

// An export that was opened by its address has not been offered the proof yet.
if (stored() && one("#sign-in-again[data-untried]")) stopAsking();

const signedIn = one("#signed-in");
if (signedIn instanceof HTMLAnchorElement) {
  localStorage.setItem(storageKey, signedIn.dataset.proof ?? "");
  location.replace(signedIn.href);
}

// The demo's link cannot be used up, so it need not wait for a click.
one("#enter[data-reusable] button")?.click();
