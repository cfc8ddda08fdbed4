// Package boardview draws the pages that show many tasks: the board, the list, search and insights. It also has the form for a new project.
//
// The filters, the order and how far each column has been scrolled are all kept in the page's address.
// So a link, a reload and a live update show the same cards.
package boardview
