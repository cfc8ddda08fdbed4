// Shows a schedule's next times while its form is being filled in. Without scripts, a button does that.
import { on, one } from "./dom.js";
import { morph } from "./morph.js";
import { request } from "./request.js";

/** Counts requests, so that a slow reply never replaces a newer one. */
let asked = 0;

on("input", "#schedule-times", async (times) => {
  const preview = one("#schedule-preview");
  const form = times.closest("form");
  if (!preview || !form) return;
  const fields = [...new FormData(form)].filter(([name]) => one(`[name="${CSS.escape(name)}"]`, times));
  const query = new URLSearchParams(fields.map(([name, value]) => [name, String(value)]));
  const turn = ++asked;
  const reply = await request(`${preview.dataset.address}?${query}`).catch(() => undefined);
  if (turn !== asked) return;
  const latest = reply?.page.getElementById(preview.id);
  if (latest) morph(preview, latest);
  else preview.textContent = "The times could not be loaded.";
});
