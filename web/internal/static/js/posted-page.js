// A browser cannot go Back to a page that was the reply to a form, and shows an error instead. So as such a page is left, its entry
// in the history becomes an ordinary address. Until then a reload repeats the post, which gets the same reply.
import { one } from "./dom.js";

const address = one("[data-on-return]")?.dataset.onReturn;

addEventListener("beforeunload", () => history.replaceState(null, "", address));

// The browser may now keep the page itself, but its secret must not come back, as after a sign-out.
addEventListener("pagehide", () => one("main")?.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
