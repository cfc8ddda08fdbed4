// Changes are posted one at a time, so that they are made in the order in which the person made them.

/** @typedef {{ready: Promise<unknown>, end: (value?: undefined) => void}} Turn */

/** @type {Promise<unknown>} */
let last = Promise.resolve();

/** @returns {Turn} */
export function takeTurn() {
  const turn = { ready: last, end() {} };
  last = Promise.all([last, new Promise((resolve) => Object.assign(turn, { end: resolve }))]).then(() => {});
  return turn;
}
