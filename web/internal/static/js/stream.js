/**
 * @typedef {{stamps: Record<string, string>, waiting: number}} Pulse
 * @typedef {Pulse | "lost" | "signed out"} News
 */

/** The server speaks every 15 seconds, so a longer silence is a connection that died unnoticed. */
const silence = 40_000;
const retry = 1000;
const longestRetry = 16_000;

/**
 * Follows the server's pulse, through restarts, until the function that it returns is called.
 * @param {(news: News) => void} tell
 */
export function follow(tell) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;
  let refusals = 0;
  let signedOut = false;
  const stop = () => {
    source?.close();
    clearTimeout(timer);
  };
  // EventSource would give up for good on a proxy's error page.
  const lose = () => {
    // Only a refusal, such as a full server's, leaves it closed. Chance keeps those refused from coming back together.
    const refused = source?.readyState === EventSource.CLOSED;
    const pause = refused ? Math.min(retry * 2 ** ++refusals, longestRetry) * (1 - Math.random() / 2) : retry;
    stop();
    if (!refused || !signedOut) tell("lost");
    if (refused) askWhy();
    timer = setTimeout(connect, pause);
  };
  // EventSource does not say why it was refused. The only redirect leads to the sign-in page.
  const askWhy = async () => {
    const reply = await fetch("/live", { method: "HEAD", redirect: "manual" }).catch(() => undefined);
    signedOut = reply?.type === "opaqueredirect";
    if (source?.readyState !== EventSource.OPEN) tell(signedOut ? "signed out" : "lost");
  };
  const connect = () => {
    source = new EventSource("/live");
    source.onerror = lose;
    source.onmessage = ({ data }) => {
      refusals = 0;
      signedOut = false;
      clearTimeout(timer);
      timer = setTimeout(lose, silence);
      tell(JSON.parse(data));
    };
    timer = setTimeout(lose, silence);
  };
  connect();
  return stop;
}
