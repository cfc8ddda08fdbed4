// Package inboxview draws the inbox, and questions with the forms that answer them.
//
// A question is the same card in the inbox, on its own page and on its task's page. While it is open, the card ends
// in a form for whoever may answer. Afterwards it shows the answer, and whether the assistant has collected it.
// The inbox shows one card at a time, beside a list of rows.
package inboxview
