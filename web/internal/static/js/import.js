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
    // After a refusal the mapping stays as it was chosen.
    if (!page.querySelector("#import-status [role=alert]")) showPart("import-preview", page);
    showPart("import-status", page);
    one("#imported a")?.focus();
  } catch {
    showStatus("The connection broke, or the file has changed. Choose it and preview it again: what came in is not added twice.", true);
  } finally {
    form.ariaBusy = null;
  }
});

// Changing the file, its format or the project makes the preview out of date.
on("input", "#import-source", () => {
  one("#import-preview")?.replaceChildren();
  one("#import-status")?.replaceChildren();
});
