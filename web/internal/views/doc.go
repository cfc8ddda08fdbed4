// Package views holds what the pages of several areas share: addresses, words, times, icons, small parts and form controls.
//
// The pages are templ components, in a folder for each area: overview, board, task, inbox, settings and account. Each draws
// itself inside the layout that the frame folder provides. A handler in package web fills a page's struct from the
// board and renders it, so no view reads a request or calls the database.
//
// Views hide the controls that a person could not use, as a courtesy: the board decides what is allowed.
//
// After changing a .templ file, run "go tool templ fmt web" and "go tool templ generate", and commit what they write.
package views
