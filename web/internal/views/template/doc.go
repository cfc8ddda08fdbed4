// Package templateview draws a project's templates and their schedules, and the forms that save, edit, start and schedule one.
//
// A template is edited one step at a time, so that every page grows only in line with the number of steps.
package templateview
