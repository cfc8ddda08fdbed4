package frame

import (
	"cmp"
	"context"
	"io"

	"github.com/a-h/templ"

	"docket/board"
)

// ProjectsPath lists every project, a page at a time.
const ProjectsPath = "/projects"

// SidebarProjects is the most projects that the sidebar holds, besides the page's own.
const SidebarProjects = 100

// ProjectReader reads projects as the person, when a page first asks for them. So a page pays only for those that it shows.
type ProjectReader struct {
	Find func(key string) (board.Project, error)
	List func(board.ProjectSearch) ([]board.ProjectName, error)

	found map[string]board.Project
	// err is the first failure. It fails the page, which would otherwise lack something without saying so.
	err error
}

// FindProject gives the zero Project if the person sees none with that key.
func (f Frame) FindProject(key string) board.Project {
	r := f.Reader
	if key == "" || r == nil {
		return board.Project{}
	}
	p, known := r.found[key]
	if known {
		return p
	}
	p, err := r.Find(key)
	if err != nil && board.ErrorOf(err).Code != board.NotFound {
		r.err = cmp.Or(r.err, err)
	}
	if r.found == nil {
		r.found = map[string]board.Project{}
	}
	r.found[key] = p
	return p
}

// ActiveProjects lists all that are not archived, for a page on which any can be chosen.
func (f Frame) ActiveProjects() []board.ProjectName { return f.Reader.list(board.ProjectSearch{}) }

// ArchivedProjects lists the rest.
func (f Frame) ArchivedProjects() []board.ProjectName {
	return f.Reader.list(board.ProjectSearch{Archived: true})
}

func (r *ProjectReader) list(s board.ProjectSearch) []board.ProjectName {
	names, err := r.List(s)
	r.err = cmp.Or(r.err, err)
	return names
}

// readFailure draws nothing. It comes last in a page, and fails it if a project could not be read.
func (f Frame) readFailure() templ.Component {
	return templ.ComponentFunc(func(context.Context, io.Writer) error {
		if f.Reader == nil {
			return nil
		}
		return f.Reader.err
	})
}
