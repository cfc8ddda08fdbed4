package frame

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"docket/board"
	"docket/board/savedview"
	"docket/web/internal/views"
)

// Page is the content of a page for somebody who is signed in.
type Page interface {
	// In is the whole document.
	In(Frame) templ.Component
}

// Frame is who is looking, and what their sidebar shows.
type Frame struct {
	// Me is read-only on the pages of an archived project, so that they offer what they offer a viewer.
	Me board.Actor
	// Projects holds the first [SidebarProjects] that are not archived, and MoreProjects says that there are others.
	// The live update of one project's page has none.
	Projects                  []board.ProjectName
	MoreProjects, HasArchived bool
	Reader                    *ProjectReader
	// ProjectKey names the project that the page belongs to, if any.
	ProjectKey string
	// Waiting is the number of open questions for this person.
	Waiting int
	Path    string
	Undo    UndoToast
	// Views holds the saved views that the person sees, and ViewID names the one that the page shows, if any.
	Views  []savedview.Link
	ViewID string
	// MainOnly leaves out all but the title and the main element, which is all that a live update reads.
	MainOnly bool

	ownArchivedNotice bool
}

// Project is the one that the page belongs to, or the zero Project.
func (f Frame) Project() board.Project {
	return f.FindProject(f.ProjectKey)
}

// listedProjects is how many projects the sidebar lists before it folds the rest away.
const listedProjects = 10

// foldProjects splits the projects for the sidebar. The page's own is never folded, and nor are just one or two.
func (f Frame) foldProjects() (listed, folded []board.ProjectName) {
	if len(f.Projects) <= listedProjects+2 {
		return f.Projects, nil
	}
	for i, p := range f.Projects {
		if i < listedProjects || p.Key == f.ProjectKey {
			listed = append(listed, p)
		} else {
			folded = append(folded, p)
		}
	}
	if own := f.Project(); own.Key != "" && !own.IsArchived() && !slices.ContainsFunc(listed, func(p board.ProjectName) bool { return p.Key == own.Key }) {
		listed = append(listed, board.ProjectName{Key: own.Key, Name: own.Name, Private: own.Private})
	}
	return listed, folded
}

// Column finds one of the page's project's columns by name.
func (f Frame) Column(name string) board.Column {
	return f.ColumnOf(board.Card{Project: f.ProjectKey, Column: name})
}

// ColumnOf finds the column that a card is in. If there is none of that name, the result has only the card's status.
func (f Frame) ColumnOf(card board.Card) board.Column {
	for _, c := range f.FindProject(card.Project).Columns {
		if c.Name == card.Column {
			return c
		}
	}
	return board.Column{Status: card.Status}
}

// ColumnOptions lists all the columns of the page's project.
func (f Frame) ColumnOptions() (columns []views.Option) {
	for _, c := range f.Project().Columns {
		columns = append(columns, views.Option{Value: c.Name, Label: c.Name})
	}
	return columns
}

// WorkingColumnOptions lists the columns that a task can simply be put in, which leaves out Needs input and the ended ones.
func (f Frame) WorkingColumnOptions() []views.Option {
	var columns []views.Option
	for _, c := range f.Project().Columns {
		if c.Status == board.Working {
			columns = append(columns, views.Option{Value: c.Name, Label: c.Name})
		}
	}
	return columns
}

// CanWrite is false for a viewer, and in an archived project.
func (f Frame) CanWrite() bool { return !f.Me.ReadOnly() }

// IsAdmin reports whether the person is an admin.
func (f Frame) IsAdmin() bool { return f.Me.Role() == board.Admin }

func (f Frame) title(page string) string {
	if f.Waiting > 0 {
		return "(" + strconv.Itoa(f.Waiting) + ") " + page
	}
	return page
}
