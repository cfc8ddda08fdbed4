// One stream serves all of a browser's tabs, since HTTP/1.1 allows it only six connections to a site.
import { follow } from "./stream.js";

const tabs = new BroadcastChannel("pulse");
/** @type {import("./stream.js").StreamMessage} */
let latest = "lost";

const start = () => follow((message) => tabs.postMessage((latest = message)));
let stop = start();

self.addEventListener("connect", () => {
  if (typeof latest === "object") tabs.postMessage(latest);
  if (latest !== "signed out") return;
  // The new tab is signed in, so the others are again too.
  stop();
  stop = start();
});
