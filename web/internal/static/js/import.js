// Sends the import form without leaving the page, so that the file is chosen once for its preview and its import.
import { on, one, parsePage } from "./dom.js";
import { fetchWithProof } from "./proof.js";

/**
 * @param {string} id
 * @param {Document} page
 */
function showPart(id, page) {
  const part = page.getElementById(id);
  if (part) document.getElementById(id)?.replaceChildren(...part.childNodes);
}

/**
 * @param {string} text
 * @param {boolean} [isError]
 */
function showStatus(text, isError = false) {
  const line = Object.assign(document.createElement("p"), { className: isError ? "notice" : "muted", textContent: text });
  one("#import-status")?.replaceChildren(line);
}

/**
 * Shows each step as it arrives.
 * @param {FormData} body
 * @returns {Promise<Document>} the whole reply
 */
async function send(body) {
  const reply = await fetchWithProof("/import", { method: "POST", body, headers: { "Docket-Script": "1" } });
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let piece; (piece = await reader?.read()) && !piece.done; ) {
    text += piece.value;
    if (piece.value.includes("<progress")) showPart("import-status", parsePage(text));
  }
  return parsePage(text);
}

/** Set if a role is changed while the file is being read, which makes the reply out of date. */
let changedMeanwhile = false;

function preview() {
  const button = one("#import [value=preview]");
  if (button instanceof HTMLButtonElement) button.form?.requestSubmit(button);
}

/**
 * Replaces the table's menus, and keeps the focus on the one that had it.
 * @param {Document} page
 */
function showFields(page) {
  const focused = one("#import-fields select:focus")?.id;
  showPart("import-fields", page);
  const menu = focused ? document.getElementById(focused) : null;
  menu?.closest("details")?.setAttribute("open", "");
  menu?.focus();
}

on("submit", "#import", async (form, event) => {
  event.preventDefault();
  if (!(form instanceof HTMLFormElement) || form.ariaBusy === "true") return;
  const body = new FormData(form, event.submitter);
  const [file, limit] = [body.get("file"), Number(one("#import [type=file]")?.dataset.maxFile)];
  if (file instanceof File && file.size > limit) return showStatus(`The limit for an import is ${limit / 2 ** 20} MiB. Split the file.`, true);
  form.ariaBusy = "true";
  showStatus("Reading the file…");
  try {
    const page = await send(body);
    if (!page.getElementById("import")) return showStatus(page.querySelector("main p")?.textContent ?? "Docket did not take the file. You may be signed out, or a proxy may limit its size.", true);
    if (changedMeanwhile && body.get("act") !== "import") return;
    changedMeanwhile = false;
    // After a refusal the menus stay as they were chosen.
    const refused = page.querySelector("#import-status [role=alert]");
    if (!refused || !one("#import-fields select")) showFields(page);
    if (!refused) showPart("import-preview", page);
    showPart("import-status", page);
    one("#imported a")?.focus();
  } catch {
    showStatus("The connection broke, or the file has changed. Choose it and preview it again: what came in is not added twice.", true);
  } finally {
    form.ariaBusy = null;
    if (changedMeanwhile) {
      changedMeanwhile = false;
      preview();
    }
  }
});

// Another role gives other tasks, so the preview is made again.
on("change", "#import-fields select", () => {
  one("#import-preview")?.replaceChildren();
  changedMeanwhile = one("#import")?.ariaBusy === "true";
  preview();
});

// Changing the file, its format or the project makes the preview out of date.
on("input", "#import-source", (_, event) => {
  // The roles outlast a change of the project or the dates, which leaves the table's columns as they are.
  if (!(event.target instanceof Element && event.target.matches("[name=project], [name=dates]"))) one("#import-fields")?.replaceChildren();
  one("#import-preview")?.replaceChildren();
  one("#import-status")?.replaceChildren();
});
