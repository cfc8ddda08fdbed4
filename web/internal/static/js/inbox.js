// Guards against deciding the wrong question. It keeps questions from moving while they are answered,
// and ignores a click on a button that has only just appeared under the pointer, there or in the list of what is stuck.
import { all, emit, on, one, topLayer } from "./dom.js";
import { toast } from "./toast.js";

/** How long a person needs to notice that the page has changed, in milliseconds. */
export const reaction = 800;
/** How far a second tap lands from the first, in pixels. */
const reach = 32;

/** Where the pointer is or the finger last was. It outlives the page, since a tap may have opened this one. */
let pointer = { x: -reach, y: -reach };
let byKeyboard = false;
/**
 * The guarded buttons near the pointer, each with the time when a change of the page put it there.
 * The time is -Infinity if the person moved the pointer to the button.
 * @type {Map<HTMLElement, number>}
 */
let inReach = new Map();

/** @param {number} arrived what to note for a button that was not in reach before */
function trackNearbyButtons(arrived) {
  const near = all(".question.open .decision button, .mends button", topLayer()).filter((button) => {
    const box = button.getBoundingClientRect();
    return box.width > 0 && Math.max(box.left - pointer.x, pointer.x - box.right, box.top - pointer.y, pointer.y - box.bottom) < reach;
  });
  inReach = new Map(near.map((button) => [button, inReach.get(button) ?? arrived]));
}

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  document.addEventListener(type, ({ clientX: x, clientY: y }) => {
    pointer = { x, y };
    trackNearbyButtons(-Infinity);
  }, true);
}
document.addEventListener("scroll", () => trackNearbyButtons(-Infinity), true);

function onPageChange() {
  trackNearbyButtons(performance.now());
  if (one(".question table")) import("./question-tables.js").then(({ fitTables }) => fitTables(), () => {}); // they are readable without it
  if (one(".diff")) import("./diff-view.js").catch(() => {}); // its links work without it
}

// A dialog that closes uncovers the buttons beneath it.
new MutationObserver(onPageChange).observe(document.body, { childList: true, subtree: true, attributeFilter: ["open"] });

addEventListener("pagehide", () => sessionStorage.setItem("pointer", JSON.stringify(pointer)));
pointer = JSON.parse(sessionStorage.getItem("pointer") ?? "null") ?? pointer;
onPageChange();

on("click", ".decision button, .mends button", (button, event) => {
  byKeyboard = event.detail === 0;
  const early = !byKeyboard && performance.now() - (inReach.get(button) ?? -Infinity) < reaction;
  if (early) toast(`The page changed under your pointer. Check the ${button.closest(".mends") ? "row" : "question"}, and press again.`);
  // The second half of a double click could land on another question's button too.
  if (early || event.detail > 1) event.preventDefault();
});

// Enter in a field presses this hidden button, which would otherwise close the panel that holds the question.
on("click", ".no-answer", (_, event) => event.preventDefault());

/** @type {{question: HTMLElement, height: number, own: boolean}[]} */
let sizes = [];
/** @type {HTMLElement[]} */
let folded = [];

document.addEventListener("docket:updating", () => {
  sizes = all(".question.open").map((question) => ({ question, height: question.offsetHeight, own: question.matches(".reading *, :has([aria-busy], h1)") }));
  folded = all(".question details:not([open])");
});

// A question that has ended keeps its size, so that its receipt takes the place of its buttons and the next question stays put.
// The one that this person just answered, or that has the page or a pane to itself, may grow to show all of the answer.
document.addEventListener("docket:updated", () => {
  for (const details of folded) details.removeAttribute("open"); // the server's copy would unfold it again
  for (const { question, height, own } of sizes) {
    if (!question.matches(".open")) Object.assign(question.style, own ? { minHeight: `${height}px` } : { height: `${height}px`, overflowY: "auto" });
  }
});

// In the inbox the focus goes to the link to the next question, and on a task to the question itself.
// Scrolling to the next question would bring its buttons under a finger or a mouse.
on("docket:sent", ".question", (answered) => {
  const open = all(".question.open");
  const next = one(".reading [data-next]") ?? open.find((question) => answered.compareDocumentPosition(question) & Node.DOCUMENT_POSITION_FOLLOWING) ?? open[0] ?? answered;
  next.focus({ preventScroll: true });
  if (byKeyboard) next.scrollIntoView({ block: "nearest" });
});

// The focus alone does not scroll to a field that is on the screen, but behind the pinned buttons.
on("docket:refused", ".question", (question) => one("[aria-invalid]", question)?.scrollIntoView({ block: "nearest" }));

// The checkbox that opens an editor is hidden once it is ticked, so the focus moves to the text.
on("click", ".question .editor", (editor, { target }) => {
  if (target instanceof HTMLInputElement) one("textarea", editor)?.focus();
});

on("click", "[data-undo]", (button) => {
  const editor = button.closest(".editor")?.querySelector("textarea");
  if (!editor) return;
  editor.value = one(".changes", button.parentElement ?? undefined)?.dataset.original ?? editor.defaultValue;
  emit(editor, "input");
  editor.focus();
});
