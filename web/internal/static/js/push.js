// This browser's Web Push subscription, and telling the server of it. The service worker shows what arrives.
import { refusalIn, request, UserError, wasSaved } from "./request.js";

export const canPush = "serviceWorker" in navigator && "PushManager" in window;

const timeout = 30_000;

/**
 * Makes a new subscription. The browser's present one may be for another person or key, or its push service may have dropped it.
 * @param {string} address of the Notifications page
 */
export async function subscribe(address) {
  const applicationServerKey = await serverKey();
  await unsubscribe();
  await navigator.serviceWorker.register("/service-worker.js").catch(() => {
    throw new UserError("This browser would not let Docket run in the background. It must trust the site’s certificate, and allow the site to store data.");
  });
  const subscribing = navigator.serviceWorker.ready.then(({ pushManager }) => pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
  // A browser that cannot reach its push service may try for ever.
  /** @type {Promise<never>} */
  const givingUp = new Promise((_, reject) => setTimeout(reject, timeout));
  await save(address, await Promise.race([subscribing, givingUp]));
}

/**
 * Mends a subscription that the server has, if the browser has lost or replaced it, or the server's key has changed.
 * @param {string} address of the Notifications page
 * @param {string} fingerprint of the subscription that the server has
 */
export async function mend(address, fingerprint) {
  const subscription = await current();
  if (!subscription || base64url(subscription.options.applicationServerKey) !== (await serverKey())) await subscribe(address);
  else if ((await fingerprintOf(subscription)) !== fingerprint) await save(address, subscription);
}

/**
 * @param {string} address of the Notifications page
 * @param {string} channel this browser's
 */
export async function remove(address, channel) {
  const reply = await post(`${address}/remove`, { channel });
  if (!wasSaved(reply) && reply.status !== 404) throw new UserError(refusalIn(reply));
  await unsubscribe().catch(() => {}); // nothing is sent to it any more
}

async function current() {
  return (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
}

async function unsubscribe() {
  await (await current())?.unsubscribe();
}

async function serverKey() {
  const reply = await fetch("/push/key", { signal: AbortSignal.timeout(timeout) }).catch(() => undefined);
  if (!reply?.ok) throw new UserError("Docket cannot be reached.");
  return reply.text();
}

/**
 * @param {string} address
 * @param {PushSubscription} subscription
 */
async function save(address, subscription) {
  const reply = await post(`${address}/device`, fieldsOf(subscription));
  if (!wasSaved(reply)) throw new UserError(refusalIn(reply));
}

/**
 * @param {string} address
 * @param {Record<string, string>} fields
 */
function post(address, fields) {
  return request(address, { body: new URLSearchParams(fields), signal: AbortSignal.timeout(timeout) });
}

/** @param {PushSubscription} subscription */
function fieldsOf(subscription) {
  const { endpoint = "", keys } = subscription.toJSON();
  return { endpoint, p256dh: keys?.p256dh ?? "", auth: keys?.auth ?? "" };
}

/**
 * The same as the fingerprint in board/notify/subscription.go.
 * @param {PushSubscription} subscription
 */
async function fingerprintOf(subscription) {
  const { endpoint, p256dh, auth } = fieldsOf(subscription);
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${endpoint} ${p256dh} ${auth}`));
  return [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {ArrayBuffer | null} bytes */
function base64url(bytes) {
  return btoa(String.fromCharCode(...new Uint8Array(bytes ?? []))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
