// A browser cannot go Back to a page that was the reply to a form, and shows an error instead. So as such a page is left, its entry
// in the history becomes an ordinary address. Until then a reload repeats the post, which gets the same reply.
import { one } from "./dom.js";

const { onReturn: address, secret } = one("[data-on-return]")?.dataset ?? {};
const becomeOrdinary = () => history.replaceState(null, "", address);

addEventListener("beforeunload", becomeOrdinary);
// The reply to the next form returns to that form's referrer, which is settled before beforeunload.
addEventListener("submit", ({ defaultPrevented }) => defaultPrevented || becomeOrdinary());

// The browser may now keep the page itself, but a secret must not come back, as after a sign-out.
if (secret !== undefined) {
  addEventListener("pagehide", () => one("main")?.replaceChildren());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
