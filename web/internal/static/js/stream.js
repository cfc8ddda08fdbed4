/**
 * @typedef {{stamps: Record<string, string>, waiting: number}} LiveState
 * @typedef {LiveState | "lost" | "signed out"} StreamMessage
 */

/** The server sends a message every 15 seconds, so a longer silence means that the connection has died. */
const silence = 40_000;
const retry = 1000;
const longestRetry = 16_000;

/**
 * Listens to the server's live stream, and reconnects when it breaks, until the function that it returns is called.
 * @param {(message: StreamMessage) => void} onMessage
 */
export function follow(onMessage) {
  /** @type {EventSource | undefined} */
  let source;
  /** @type {LiveState["stamps"]} */
  let stamps = {};
  let timer = 0;
  let refusals = 0;
  let signedOut = false;
  const stop = () => {
    source?.close();
    clearTimeout(timer);
  };
  // EventSource would give up for good on a proxy's error page.
  const lose = () => {
    // Only a refusal, as from a full server, leaves the source closed. Then back off, with jitter so that browsers do not all return together.
    const refused = source?.readyState === EventSource.CLOSED;
    const pause = refused ? Math.min(retry * 2 ** ++refusals, longestRetry) * (1 - Math.random() / 2) : retry;
    stop();
    if (!refused || !signedOut) onMessage("lost");
    if (refused) askWhy();
    timer = setTimeout(connect, pause);
  };
  // EventSource does not say why it was refused. The only redirect leads to the sign-in page.
  const askWhy = async () => {
    const reply = await fetch("/live", { method: "HEAD", redirect: "manual" }).catch(() => undefined);
    signedOut = reply?.type === "opaqueredirect";
    if (source?.readyState !== EventSource.OPEN) onMessage(signedOut ? "signed out" : "lost");
  };
  const connect = () => {
    source = new EventSource("/live");
    source.onerror = lose;
    source.onmessage = ({ data }) => {
      refusals = 0;
      signedOut = false;
      clearTimeout(timer);
      timer = setTimeout(lose, silence);
      const message = JSON.parse(data);
      stamps = message.partial ? { ...stamps, ...message.stamps } : message.stamps;
      onMessage({ stamps, waiting: message.waiting });
    };
    timer = setTimeout(lose, silence);
  };
  connect();
  return stop;
}
