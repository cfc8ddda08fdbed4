// Package settingsview draws a project's settings, with a file for each [Section], and the import page.
//
// A person's own notifications are here too, since they list and add channels just as a project's do.
// A change that loses something is first shown as a confirmation page, which the AskTo functions word.
package settingsview
