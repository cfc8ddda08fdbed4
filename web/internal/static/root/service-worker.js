// Shows pushes while no page is open. It has no fetch handler and no cache, so it never sees or keeps a page.
// It imports nothing, since not every browser runs a module as a service worker.

/** @typedef {{title: string, body: string, path: string, tag: string}} Push see board/notify/push.go */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** @type {Push} */
const fallback = { title: "Docket", body: "Something may need you.", path: "/inbox", tag: "docket" };

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("push", (event) => event.waitUntil(show(read(event.data))));
worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(ownAddress(event.notification.data)));
});
worker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew(event.newSubscription)));

/**
 * Every push must show something, or Safari ends the subscription.
 * @param {PushMessageData | null} data
 * @returns {Push}
 */
function read(data) {
  try {
    return { ...fallback, ...data?.json() };
  } catch {
    return fallback;
  }
}

/**
 * A notification has no buttons: a question is decided only on its page, where the whole of it is shown.
 * @param {Push} push
 */
function show({ title, body, path, tag }) {
  // With renotify, a reminder makes a sound although it replaces its question's notification.
  const options = { body, tag, renotify: true, data: ownAddress(path).href, icon: "/icon-192.png", badge: "/icon-badge.png" };
  return worker.registration.showNotification(title, options);
}

/**
 * @param {string} address
 * @returns {URL} the inbox, unless the address is of this site
 */
function ownAddress(address) {
  const site = worker.location.origin;
  try {
    const url = new URL(address, site);
    if (url.href.startsWith(`${site}/`)) return url;
  } catch {
    // It is no address at all.
  }
  return new URL(fallback.path, site);
}

/**
 * Focuses a window that shows the page, or else opens one. A window on another page is left there, since it may hold unsent text.
 * @param {URL} page
 */
async function openPage(page) {
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  // A window's url is the one that it was loaded with, so it cannot tell which question an inbox shows now.
  const open = windows.find((each) => new URL(each.url).pathname === page.pathname);
  const focused = await open?.focus().catch(() => undefined);
  if (!focused) await worker.clients.openWindow(page);
}

/**
 * Tells the server of the subscription that replaces an expired one. If this fails, the Notifications page does it when next opened.
 * @param {PushSubscription | null} replacement not every browser makes one by itself
 */
async function renew(replacement) {
  const subscription = replacement ?? (await subscribe());
  const { endpoint, keys } = subscription.toJSON();
  await fetch("/push/renew", { method: "POST", body: new URLSearchParams({ endpoint: endpoint ?? "", ...keys }) });
}

async function subscribe() {
  const reply = await fetch("/push/key");
  return worker.registration.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: await reply.text() });
}
