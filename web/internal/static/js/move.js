import { keyName, newKey } from "./form-key.js";
import { refreshAll, refreshFrom } from "./live.js";
import { removePending, showPending } from "./pending.js";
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
 * @param {import("./pending.js").Pending["draw"]} [draw] shows it in its new place meanwhile
 */
export function move(card, to, draw = () => undefined) {
  unsavedIn(card).forEach(withdraw);
  refusals.get(card)?.remove();
  const body = new URLSearchParams(Object.entries({ ...to, seen_task: card.dataset.seen ?? "" }).filter(([, value]) => value));
  body.set(keyName, newKey());
  /** @type {import("./pending.js").Pending} */
  const pending = { region: card.closest("[data-live]"), state: "sending", draw };
  /** @type {import("./save.js").Change} */
  const change = {
    address: `/t/${card.dataset.key}/move`,
    body,
    place: card,
    what: to.column ? `the move to ${to.column}` : "the move",
    async answered(reply) {
      if (wasSaved(reply)) {
        pending.state = "saved";
      } else {
        removePending(pending);
        if (!showPrompt(reply.page)) refusals.set(card, toast(refusalIn(reply)));
      }
      await refreshFrom(reply);
    },
    failed: () => removePending(pending),
    retry: send,
    discarded: refreshAll,
  };
  function send() {
    showPending(pending, "sending");
    return save(change);
  }
  return send();
}
