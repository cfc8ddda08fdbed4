// The scripts that a board has no use for until it opens a task. Every other page loads them at once.
import "./action-menu.js";
import "./attach.js";
import "./auto-submit.js";
import "./composer.js";
import "./copy.js";
import "./diff.js";
import "./run-log.js";
import "./select-rows.js";
import "./step-order.js";
