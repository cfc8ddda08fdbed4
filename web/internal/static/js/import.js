// Sends the import form without leaving the page, so that the file is chosen once for its preview and its import.
import { all, on, one, parsePage } from "./dom.js";
import { morph } from "./morph.js";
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
 * @param {AbortSignal} signal
 * @returns {Promise<Document>} the whole reply
 */
async function send(body, signal) {
  const reply = await fetchWithProof("/import", { method: "POST", body, signal, headers: { "Docket-Script": "1" } });
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let piece; (piece = await reader?.read()) && !piece.done; ) {
    text += piece.value;
    if (piece.value.includes("<progress")) showPart("import-status", parsePage(text));
  }
  signal.throwIfAborted();
  return parsePage(text);
}

const form = /** @type {HTMLFormElement} */ (one("#import"));

/** Ends the latest request. A preview gives way to any change, so that a late reply never shows what is no longer chosen. */
let request = new AbortController();

/** The box for Private goes with each preview, and must not come back unticked. */
let wantsPrivate = false;

const isImporting = () => form.dataset.sending === "import";

function stopWaiting() {
  request.abort();
  delete form.dataset.sending;
}

function preview() {
  form.requestSubmit(one("[value=preview]", form));
}

/**
 * Updates a part in place, so that a menu that is open or has the focus stays so.
 * @param {string} id
 * @param {Document} page
 */
function updatePart(id, page) {
  const [part, latest] = [document.getElementById(id), page.getElementById(id)];
  if (!part || !latest) return;
  morph(part, latest);
  for (const menu of part.querySelectorAll("select")) menu.selectedIndex = Math.max(0, [...menu.options].findIndex((option) => option.defaultSelected));
}

/** @param {Document} page */
function showReply(page) {
  const menu = one("select:focus", form);
  const top = menu?.getBoundingClientRect().top ?? 0;
  const refused = one("#import-status [role=alert]", page) && !one("#import-preview > *", page);
  // After a refusal the menus stay as they were chosen.
  if (!refused || !one("#import-fields select")) {
    updatePart("import-fields", page);
    delete form.dataset.outdated;
  }
  if (!refused) updatePart("import-preview", page);
  for (const box of all("[name=private]", form)) Object.assign(box, { checked: wantsPrivate });
  showPart("import-status", page);
  // The doubts above the menus come and go.
  if (menu?.isConnected) scrollBy(0, menu.getBoundingClientRect().top - top);
  one("#imported a")?.focus();
}

on("submit", "#import", async (_, event) => {
  event.preventDefault();
  if (isImporting()) return;
  stopWaiting();
  const body = new FormData(form, event.submitter);
  const [file, limit] = [body.get("file"), Number(one("#import [type=file]")?.dataset.maxFile)];
  if (file instanceof File && file.size > limit) return showStatus(`The limit for an upload is ${limit / 2 ** 30} GiB. Use the command docket import.`, true);
  request = new AbortController();
  const { signal } = request;
  form.dataset.sending = body.get("act") === "import" ? "import" : "preview";
  showStatus("Reading the file…");
  try {
    const page = await send(body, signal);
    if (page.getElementById("import")) showReply(page);
    else showStatus(page.querySelector("main p")?.textContent ?? "Docket did not take the file. You may be signed out, or a proxy may limit its size.", true);
  } catch {
    if (signal.aborted) return;
    const outcome = isImporting() ? "What came in is not added twice." : "Nothing was imported.";
    showStatus(`The connection broke. Press Preview again, or if the file has changed, choose it again. ${outcome}`, true);
  }
  stopWaiting();
});

// Another role gives other tasks, so the preview is made again.
on("change", "#import-fields select", () => {
  form.dataset.outdated = "";
  preview();
});

// A table's counts depend on where its statuses go, and a preview that is on its way would undo the choice.
on("change", "#import-preview select", (menu) => {
  if (form.dataset.sending || (menu.matches("[name=column_to]") && one(".import-counts"))) preview();
});

on("change", "#import [name=private]", (box) => (wantsPrivate = box.matches(":checked")));

// Changing the file, its format or the project makes the preview out of date.
on("input", "#import-source", (_, event) => {
  if (!isImporting()) stopWaiting();
  // The roles outlast a change of the project or the dates, which leaves the table's columns as they are.
  if (!(event.target instanceof Element && event.target.matches("[name=project], [name=dates]"))) one("#import-fields")?.replaceChildren();
  form.dataset.outdated = "";
  one("#import-preview")?.replaceChildren();
  if (!isImporting()) one("#import-status")?.replaceChildren();
});

// A refusal asks for the order of the dates, or the format, and the answer should need no further click.
on("change", "#import-source select", () => form.checkValidity() && preview());
