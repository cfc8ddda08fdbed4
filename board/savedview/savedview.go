// Package savedview keeps named views of a project: its board or its list, with filters, an order and a grouping.
//
// A view is personal, and then only its owner sees it, or shared with whoever sees the project. Nothing about access is
// stored with a view, so it is hidden from the moment that its project is.
//
// A view names its assignee and its parent task by their rows, and follows its label through renames and merges. If one of
// those is gone, the view has a [Gone] that says which, so that nobody takes what it shows for the whole truth.
package savedview

import (
	"docket/board/internal/store"
)

// The limits on the views of one project.
const (
	MaxShared   = 20
	MaxPersonal = 20 // for each person
)

// Me is the assignee that stands for whoever is reading.
const Me = "me"

// Layout is the page that a view opens.
type Layout string

// The layouts.
const (
	Board Layout = "board"
	List  Layout = "list"
)

// Settings says which tasks a view shows, and how. Its JSON is stored, exported and sent by the API. Package board defines
// and checks the values of Priority, Status, Due, Sort and Group.
type Settings struct {
	Layout Layout `json:"layout"`
	Query  string `json:"query,omitempty"`
	// Assignee is [Me], or a person's or an assistant's address.
	Assignee   string `json:"assignee,omitempty"`
	Unassigned bool   `json:"unassigned,omitempty"`
	Label      string `json:"label,omitempty"`
	// Parent is a task's key.
	Parent   string `json:"parent,omitempty"`
	Priority string `json:"priority,omitempty"`
	Status   string `json:"status,omitempty"`
	Due      string `json:"due,omitempty"`
	Ready    bool   `json:"ready,omitempty"`
	Blocked  bool   `json:"blocked,omitempty"`
	Subtasks bool   `json:"subtasks,omitempty"`
	// Archived and Sort are for a list. A minus before the order reverses it.
	Archived bool   `json:"archived,omitempty"`
	Sort     string `json:"sort,omitempty"`
	// Group is for a board.
	Group string `json:"group,omitempty"`
}

// Link is what it takes to list a view and open it.
type Link struct {
	ID, Project, Name string
	Layout            Layout
	Shared            bool
}

// Gone names a filter whose subject no longer exists in the project.
type Gone string

// The filters that can lose their subject.
const (
	LabelGone    Gone = "label"
	AssigneeGone Gone = "assignee"
	ParentGone   Gone = "parent"
)

// View is a saved view.
type View struct {
	Link
	Settings Settings
	// Owner saved it. It is nil if an import named nobody.
	Owner *store.Who
	Gone  []Gone
	// Own is set if the caller is its owner, and MayChange if they can rename, update and remove it.
	Own, MayChange bool

	Rows Rows
	id   store.RowID
}

// Rows holds the rows that a view names. Each is zero if it names none, and Parent also once that task is deleted.
type Rows struct{ Owner, Assignee, Parent store.RowID }

// Rules is what package board knows about filters.
type Rules struct {
	// Check refuses settings whose words, such as a priority, no board or list takes.
	Check func(Settings) error
	// FindWho finds the person or assistant that a filter of the project names.
	FindWho func(tx *store.Tx, p *store.ProjectRow, name string) (store.Who, error)
}

// Service saves, lists, changes and removes views.
type Service struct {
	store *store.Store
	rules Rules
}

// New returns the service of a store.
func New(s *store.Store, rules Rules) *Service { return &Service{s, rules} }
