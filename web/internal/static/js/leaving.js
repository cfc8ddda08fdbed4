// Has the browser ask before the page is left with a change that the server may not have.

/** @type {Set<object>} */
const changes = new Set();

/** @param {object} change one that is queued, on its way or unsaved */
export const warnOfLeaving = (change) => changes.add(change);

/** @param {object} change */
export const allowLeaving = (change) => changes.delete(change);

addEventListener("beforeunload", (event) => {
  if (changes.size > 0) event.preventDefault();
});
