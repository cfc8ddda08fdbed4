// Package taskview draws a task's page, and the prompts that create, move, end or ask about a task.
//
// The page is made of small forms that each change one thing. A prompt is a page with a single form, which scripts
// show in a dialog. Package board decides which actions are offered; their wording is in action.go.
// The task's open questions are drawn by inboxview.
package taskview
