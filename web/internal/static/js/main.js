// Scripts only add to pages that already work without them.
// These are the ones that a board needs. pages.js has the others, and a script that serves only one page is loaded by that page.
// The order of these imports is the order of their listeners, and one that handles an event hides it from those after it.
import "./double-click.js";
import "./draft-store.js";
import "./back.js"; // after the drafts, which also restore hidden fields
import "./drag.js";
import "./filters.js";
import "./finders.js";
import "./inbox.js";
import "./shortcuts.js";
import "./quick-links.js";
import "./local-time.js";
import "./panel.js";
import "./live-status.js";
import "./quick-forms.js";
import "./start-column.js";
