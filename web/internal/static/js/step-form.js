// Has the browser ask before an edit of a template's step is lost to a reload or a link. The form's own Back discards it.
import { on } from "./dom.js";
import { allowLeaving, warnOfLeaving } from "./leaving.js";

const edit = {};

on("input", ".step-form", () => warnOfLeaving(edit));
on("click", "#discard-step", () => allowLeaving(edit));
on("submit", ".step-form, #prompt-form[action*='/step/remove']", () => allowLeaving(edit));
