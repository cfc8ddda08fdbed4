// Pasting or dropping files on a task sends them with its upload form. Files that are too large are refused before they are sent.

/**
 * The upload input of the task that an event is for. With nothing focused, that is the task on show.
 * @param {EventTarget | null} target
 * @returns {HTMLInputElement | null}
 */
function inputFor(target) {
  if (!(target instanceof Element)) return null;
  const task = target.closest("article.task") ?? target.querySelector("article.task");
  return task?.checkVisibility() ? task.querySelector(".attach input[type=file]") : null;
}

/** @param {number} bytes */
const mebibytes = (bytes) => `${bytes / 2 ** 20} MiB`;

/**
 * Shows beside the input why its files would be refused, if they would.
 * @param {HTMLInputElement} input
 * @returns {boolean} whether they can be sent
 */
function check(input) {
  const files = [...(input.files ?? [])];
  const [maxFile, maxUpload] = [Number(input.dataset.maxFile), Number(input.dataset.maxUpload)];
  const large = files.find((file) => file.size > maxFile);
  let problem = "";
  if (large) {
    problem = `“${large.name}” is too large: the limit for a file is ${mebibytes(maxFile)}.`;
  } else if (files.reduce((sum, file) => sum + file.size, 0) > maxUpload) {
    problem = `The limit is ${mebibytes(maxUpload)} at a time. Attach fewer files at once.`;
  }
  input.setCustomValidity(problem);
  return input.reportValidity();
}

/**
 * @param {HTMLInputElement} input
 * @param {FileList} files
 */
function send(input, files) {
  input.files = files;
  if (check(input)) input.form?.requestSubmit();
}

/**
 * @param {EventTarget | null} target
 * @returns {target is HTMLInputElement}
 */
const isUploadInput = (target) => target instanceof HTMLInputElement && target.matches(".attach [type=file]");

// Capturing puts this before the script that submits a form when it changes.
document.addEventListener("change", (event) => isUploadInput(event.target) && !check(event.target) && event.stopPropagation(), true);

// Choosing the same file again must count as a change.
document.addEventListener("click", ({ target }) => {
  if (isUploadInput(target)) target.value = "";
});

document.addEventListener("paste", (event) => {
  const { target, clipboardData: data } = event;
  const input = inputFor(target);
  if (!input || !data?.files.length) return;
  // Office programs copy a picture of the text along with it.
  if (data.types.includes("text/plain") && target instanceof Element && target.matches(":read-write")) return;
  event.preventDefault();
  send(input, data.files);
});

/** @param {Element | null} task the one to mark as taking a drop, if any */
function markDropTarget(task) {
  for (const each of document.querySelectorAll("article.task")) each.toggleAttribute("data-dropping", each === task);
}

/** @param {DragEvent} event */
const dropInput = (event) => (event.dataTransfer?.types.includes("Files") ? inputFor(event.target) : null);

document.addEventListener("dragover", (event) => {
  const input = dropInput(event);
  markDropTarget(input?.closest("article.task") ?? null);
  if (input) event.preventDefault();
});

document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || markDropTarget(null));

document.addEventListener("drop", (event) => {
  const input = dropInput(event);
  markDropTarget(null);
  if (!input || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  send(input, event.dataTransfer.files);
});

// An open confirmation would hide the reason if a removal is refused.
document.addEventListener("submit", ({ target }) => {
  const confirmation = target instanceof Element && target.closest(".file-confirm");
  if (confirmation instanceof HTMLElement) confirmation.hidePopover();
});
