// A phone shows one column at a time, so a board opens on the one that the server names, unless the address asks for a place.
import { one } from "./dom.js";

const columns = one("#columns");
const asksForPlace = location.hash !== "" || new URLSearchParams(location.search).has("add");

if (columns?.scrollLeft === 0 && !asksForPlace && matchMedia("(max-width: 640px)").matches) {
  document.getElementById(columns.dataset.start ?? "")?.scrollIntoView({ inline: "start", block: "nearest" });
}
