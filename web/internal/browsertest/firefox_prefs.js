// The preferences of the tests' Firefox. Remote control sets more, but only once Firefox has started.

// Firefox contacts nothing by itself. It still knows localhost without a name server.
user_pref("network.dns.disabled", true);
user_pref("network.dns.disableIPv6", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("app.normandy.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("telemetry.fog.test.localhost_port", -1);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("dom.push.connection.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.startup.page", 0);

// A mouse, which a headless Firefox would say it lacks: 2 is a fine pointer, and 4 is hovering.
user_pref("ui.primaryPointerCapabilities", 6);
user_pref("ui.allPointerCapabilities", 6);
user_pref("intl.locale.requested", "en-US");

// One process serves all pages and outlives them, since starting one for each test would take longer than the test.
user_pref("fission.webContentIsolationStrategy", 0);
user_pref("dom.ipc.processCount", 1);
user_pref("dom.ipc.keepProcessesAlive.web", 1);
user_pref("dom.ipc.processPrelaunch.enabled", false);

// Remote control begins after work that Firefox does only when idle. On a busy machine any gap must count as that.
user_pref("idle_period.min", 0);
user_pref("idle_period.during_page_load.min", 0);
user_pref("idle_period.cross_process_scheduling", false);
user_pref("layout.idle_period.time_limit", 0);

// A command that a navigation interrupts fails, instead of running again in the next page.
user_pref("remote.retry-on-abort", false);

// On a busy machine a finger may take seconds to lift, which must still be a tap.
user_pref("ui.click_hold_context_menus.delay", 600000);
user_pref("apz.max_tap_time", 600000);

// Reloading the reply to a form would ask first, in a dialog that BiDi does not answer.
user_pref("dom.confirm_repost.testing.always_accept", true);
