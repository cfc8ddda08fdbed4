// Scripts only add to pages that already work without them.
// A script that serves only one page is loaded by that page.
// The order of these imports is the order of their listeners, and one that handles an event hides it from those after it.
import "./action-menu.js";
import "./attach.js";
import "./auto-submit.js";
import "./composer.js";
import "./copy.js";
import "./diff.js";
import "./double-click.js";
import "./draft-store.js";
import "./back.js"; // after the drafts, which also restore hidden fields
import "./drag.js";
import "./filters.js";
import "./find-task.js";
import "./inbox.js";
import "./shortcuts.js";
import "./quick-links.js";
import "./local-time.js";
import "./mention.js";
import "./panel.js";
import "./live-status.js";
import "./quick-forms.js";
import "./run-log.js";
import "./select-rows.js";
import "./start-column.js";
