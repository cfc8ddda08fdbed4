// Shows a system notification for new questions. Every tab gets the live stream's messages, but only the leader,
// the tab that holds a Web Lock, shows notifications.

/**
 * @typedef {import("./stream.js").LiveState["stamps"]} Stamps
 * @typedef {{stamps: Stamps, count: number, title: string, body: string, path: string, at: number}} NewQuestions
 * @typedef {{tag: string, count: number, at: number}} Burst questions that share one notification
 * @typedef {{stamps: Stamps, burst?: Burst}} Notified
 */

/** The key in storage that notify-switch.js sets. It is never set in a browser that gets pushes. */
export const tabsKey = "notify";

export const tabsNotify = () => "Notification" in window && "locks" in navigator && Notification.permission === "granted" && tabsKey in localStorage;

/** How long to wait for more questions, in milliseconds, so that those asked together share one notification. */
const batchDelay = 1000;
/** A question that comes this soon after the last one joins its notification, which makes no second sound. */
const burstGap = 10_000;

/**
 * How far notifications have got. It starts at the stream's first message, so questions from before the page loaded get none.
 * @type {Notified | undefined}
 */
let notified;
/** @type {import("./stream.js").LiveState | undefined} */
let unread;
/** @type {"idle" | "queued" | "leading" | "reading"} */
let role = "idle";

// Whichever tab leads next goes on from where this one got to.
const tabs = new BroadcastChannel("told");
tabs.onmessage = ({ data }) => (notified = data);

/**
 * @param {import("./stream.js").LiveState} state
 * @param {import("./stream.js").LiveState} before the message before it, or the same if it is the first
 */
export function notifyOfNewQuestions(state, before) {
  if (!notified || !tabsNotify()) notified = { stamps: (tabsNotify() ? before : state).stamps };
  if (!tabsNotify()) return;
  unread = state;
  if (role === "leading") read();
  if (role !== "idle") return;
  role = "queued";
  // The lock is held until the tab closes or leaves the page.
  navigator.locks.request("notify", () => new Promise(read));
}

async function read() {
  role = "reading";
  while (notified && unread?.waiting && unread.stamps[""] !== notified.stamps[""]) {
    await new Promise((resolve) => setTimeout(resolve, batchDelay));
    unread = undefined;
    const questions = await fetchNewQuestions(notified.stamps);
    if (!questions) break; // the next message tries again
    notified = { stamps: questions.stamps, burst: questions.count && tabsNotify() ? show(questions, notified.burst) : notified.burst };
    tabs.postMessage(notified);
  }
  role = "leading";
}

/**
 * @param {Stamps} since
 * @returns {Promise<NewQuestions | undefined>}
 */
async function fetchNewQuestions(since) {
  try {
    const reply = await fetch(`/inbox/arrivals?${new URLSearchParams(since)}`, { redirect: "manual", signal: AbortSignal.timeout(30_000) });
    return reply.ok ? await reply.json() : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {NewQuestions} questions
 * @param {Burst} [last]
 * @returns {Burst}
 */
function show({ count, title, body, path, at }, last) {
  const burst = last && at - last.at < burstGap ? { tag: last.tag, count: last.count + count, at } : { tag: path, count, at };
  const several = burst.count > 1;
  const notification = new Notification(several ? `${burst.count.toLocaleString("en")} new questions for you` : title, {
    body: several ? `${title}: ${body}` : body,
    tag: burst.tag,
  });
  // In a new tab, since this one may hold unsent text. Only that page can answer.
  notification.onclick = () => {
    open(several ? "/inbox" : path);
    notification.close();
  };
  // Once a notification is closed, the next question gets a new one.
  notification.onclose = () => {
    if (notified?.burst === burst) notified.burst = undefined;
  };
  return burst;
}
