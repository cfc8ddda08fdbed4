// One stream serves all of a browser's tabs, since HTTP/1.1 allows it only six connections to a site.
import { follow } from "./stream.js";

const tabs = new BroadcastChannel("pulse");
let stop = () => {};

// Each new tab starts the stream afresh. The last message may be old, since this worker is frozen while its only page is kept for
// Back. And if the stream was signed out, the new tab is signed in.
self.addEventListener("connect", () => {
  stop();
  stop = follow((message) => tabs.postMessage(message));
});
