package views

import (
	"maps"
	"net/url"
	"slices"
)

// Address is a page's path with the query that says how it is shown, such as its filters and order.
// Links are made from it, so that following one keeps the other choices.
type Address struct {
	Path  string
	query url.Values
}

// NewAddress leaves out empty parameters, which a form sends for every filter that is not set. It also leaves out an
// offer of Undo, which is for one showing of the page.
func NewAddress(path string, query url.Values) Address {
	query = maps.Clone(query)
	maps.DeleteFunc(query, func(name string, values []string) bool { return values[0] == "" || name == UndoParam })
	return Address{path, query}
}

func (a Address) String() string { return a.Path + a.QueryString() }

// QueryString is the query with its leading "?", or empty if there is none.
func (a Address) QueryString() string { return If(len(a.query) == 0, "", "?"+a.query.Encode()) }

// Get is the value of a query parameter.
func (a Address) Get(name string) string { return a.query.Get(name) }

// With sets a parameter, or for "" removes it.
func (a Address) With(name, value string) Address {
	query := url.Values{}
	maps.Copy(query, a.query)
	query.Set(name, value)
	return NewAddress(a.Path, query)
}

// Only drops every query parameter but those named.
func (a Address) Only(names ...string) Address {
	a.query = maps.Clone(a.query)
	maps.DeleteFunc(a.query, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return a
}
