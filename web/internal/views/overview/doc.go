// Package overviewview has the pages that look across projects: the overview, and the person's own tasks.
package overviewview
