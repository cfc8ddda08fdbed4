import { keyName, newKey } from "./form-key.js";
import { refreshAll } from "./live.js";
import { showPrompt } from "./prompt.js";
import { refusalIn, wasSaved } from "./request.js";
import { save, unsavedIn, withdraw } from "./save.js";
import { toast } from "./toast.js";

/**
 * The toast of each card's latest refusal, which its next move makes out of date.
 * @type {WeakMap<HTMLElement, HTMLElement>}
 */
const refusals = new WeakMap();

/**
 * Asks the server to move a card. A refusal is shown as a toast, and a move that needs a prompt opens it.
 * @param {HTMLElement} card
 * @param {{column?: string, before?: string, after?: string, place?: "top"}} to
 * @param {() => void} [putBack] undoes a drag that is not saved
 */
export function move(card, to, putBack) {
  unsavedIn(card).forEach(withdraw);
  refusals.get(card)?.remove();
  const body = new URLSearchParams(Object.entries({ ...to, seen_task: card.dataset.seen ?? "" }).filter(([, value]) => value));
  body.set(keyName, newKey());
  /** @type {import("./save.js").Change} */
  const change = {
    address: `/t/${card.dataset.key}/move`,
    body,
    place: card,
    what: to.column ? `the move to ${to.column}` : "the move",
    async answered(reply) {
      if (!wasSaved(reply) && !showPrompt(reply.page)) refusals.set(card, toast(refusalIn(reply)));
      await refreshAll();
    },
    failed() {
      putBack?.();
      putBack = undefined; // the board moves on before a retry
    },
    retry: () => save(change),
    discarded: refreshAll,
  };
  return save(change);
}
