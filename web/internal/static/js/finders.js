// Starts Ctrl+K, the pickers, the names after an @ and Preview. Their scripts are fetched on first use.
import { dialog, on, one } from "./dom.js";

/**
 * Chromium remembers a script that it could not fetch, so each new try has an address of its own.
 * @template T
 * @param {(suffix: string) => Promise<T>} load
 * @returns {() => Promise<T | undefined>}
 */
function lazy(load) {
  let tries = 0;
  /** @type {Promise<T | undefined> | undefined} */
  let loading;
  return () => (loading ??= load(tries++ ? `?${tries}` : "").catch(() => (loading = undefined)));
}

const palette = lazy((suffix) => /** @type {Promise<typeof import("./palette.js")>} */ (import(`./palette.js${suffix}`)));
const picker = lazy((suffix) => /** @type {Promise<typeof import("./picker.js")>} */ (import(`./picker.js${suffix}`)));
const onMac = /Mac|iP/.test(navigator.platform);

/**
 * The keys that were pressed in the palette before its script came. Letters need no keeping, since they are in its field.
 * @type {KeyboardEvent[] | undefined}
 */
let early;

async function openPalette() {
  const from = document.activeElement;
  /** @type {KeyboardEvent[]} */
  const keys = (early = []);
  dialog("palette").querySelector("form")?.reset();
  dialog("palette").showModal();
  // A fetch that began while the network was down may only fail now, so it gets a second try.
  const loaded = (await palette()) ?? (await palette());
  if (early !== keys) return;
  early = undefined;
  if (loaded) loaded.start(from, keys);
  else one("#palette-status")?.replaceChildren("Docket cannot be reached.");
}

on("keydown", "body:has(#palette)", (_, event) => {
  // On a Korean or Russian layout the key has another letter.
  const isK = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "k" : event.code === "KeyK";
  if (isK && (onMac ? event.metaKey : event.ctrlKey) && !event.shiftKey && !event.altKey) {
    event.preventDefault();
    if (event.repeat) return;
    if (dialog("palette").open) dialog("palette").close();
    else openPalette();
  } else {
    if (event.key === (onMac ? "Meta" : "Control")) palette();
    early?.push(event);
  }
});

on("click", "[data-palette]", openPalette);
on("pointerover", "[data-palette]", palette);
on("submit", "#palette form", (_, event) => event.preventDefault());
if (onMac) for (const key of document.querySelectorAll("kbd")) key.textContent = key.textContent.replace("Ctrl+K", "⌘K");

on("pointerover", "[data-picker]", picker);
on("focusin", "[data-picker]", picker);
on("focusin", "[data-mentions]", lazy((suffix) => import(`./mention.js${suffix}`)));

const preview = lazy((suffix) => /** @type {Promise<typeof import("./preview.js")>} */ (import(`./preview.js${suffix}`)));
on("click", "[data-preview]", async (button) => (await preview())?.press(button));

/** What was typed in a menu while the picker's script was fetched. The browser would have chosen by it. */
let typed = "";

/** @param {HTMLElement} control */
async function openPicker(control) {
  const loaded = await picker();
  if (document.activeElement === control) {
    if (loaded) loaded.start(control, typed);
    else if (control instanceof HTMLSelectElement) control.showPicker();
  }
  typed = "";
}

on("click", "input[data-picker]", openPicker);

on("mousedown", "select[data-picker]:enabled", (menu, event) => {
  if (event.button) return;
  event.preventDefault();
  const wasOpen = one("#picker :focus"); // a press on any other menu has closed it by now
  menu.focus();
  if (!wasOpen) openPicker(menu);
});

// Once picker.js has come, it takes these keys first.
on("keydown", "select[data-picker]", (menu, event) => {
  if (event.ctrlKey || event.metaKey || !/^(.|Enter|ArrowUp|ArrowDown)$/.test(event.key)) return;
  event.preventDefault();
  if (event.key.length === 1) typed += event.key;
  openPicker(menu);
});
