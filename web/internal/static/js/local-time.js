// Tells the server this browser's time zone, which a person who has none is given. See web/time_zone.go.
import { one } from "./dom.js";
import { refreshAll } from "./live.js";

const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
const cookie = `docket_zone=${timeZone}`;
if (!document.cookie.split("; ").includes(cookie)) {
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  if (timeZone !== "UTC") refreshAll(); // this page may have been drawn in UTC
}

one("#time-zones")?.append(...Intl.supportedValuesOf("timeZone").map((name) => new Option("", name)));
