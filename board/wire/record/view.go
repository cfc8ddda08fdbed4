package record

import "docket/board/savedview"

// View is a shared view.
type View struct {
	ID       string             `json:"id"`
	Name     string             `json:"name"`
	Project  string             `json:"project"`
	Owner    string             `json:"owner,omitempty"`
	Settings savedview.Settings `json:"settings"`
	Gone     []savedview.Gone   `json:"gone,omitempty"`
}

// SharedView makes a view's record.
func SharedView(v savedview.View) View {
	return View{v.ID, v.Name, v.Project, name(v.Owner), v.Settings, v.Gone}
}
