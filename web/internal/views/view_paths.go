package views

import (
	"net/url"

	"docket/board/savedview"
)

// ViewsPath is the address of all the saved views that a person sees.
const ViewsPath = "/views"

// ViewParam names the saved view that a board or a list shows.
const ViewParam = "view"

// LayoutPath is the address of a project's board or list.
func LayoutPath(project string, l savedview.Layout) string {
	return ProjectPath(project) + If(l == savedview.List, "/list", "")
}

// ViewPath is the address that opens a saved view.
func ViewPath(v savedview.Link) string {
	return WithQuery(LayoutPath(v.Project, v.Layout), ViewParam, v.ID)
}

// EditViewPath is the address of the form that renames and shares a view. Its other forms are beneath it.
func EditViewPath(v savedview.Link) string { return ViewsPath + "/" + url.PathEscape(v.ID) }

// NewViewPath is the address of the form that saves a view of a project.
func NewViewPath(project string) string { return ViewsPath + "/new/" + url.PathEscape(project) }
