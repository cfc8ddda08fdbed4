package settingsview

import (
	"slices"
	"strings"

	"docket/board"
	"docket/board/account"
	"docket/board/transfer"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// maxMappings limits the columns, and the people, that the form lets somebody map, since Go reads at most 1,000 parts
// of a multipart form. The rest are imported as suggested.
const maxMappings = 200

// ImportPreview is what an import would do.
type ImportPreview struct {
	Source string
	// PrivateExport is set for the export of a private project, from which a new project is always private.
	PrivateExport bool
	Report        board.ImportReport
	// First holds the file's first tasks, which show at a glance whether it was understood.
	First []board.PortableTask
	Team  []account.Person
	// InputsSum covers the file and all that decides how it is read, and ColumnsSum the columns that it gave.
	// The form sends both back, which shows what has changed since the preview.
	InputsSum, ColumnsSum string
	// Matched says where the form sent the file's columns. It is empty for a first preview.
	Matched map[string]string
	// InsteadOfImport is set if Import was pressed for something other than what had been previewed.
	InsteadOfImport bool
}

func (p ImportPreview) columns() []board.ColumnMatch {
	return views.First(slices.DeleteFunc(slices.Clone(p.Report.Columns), func(m board.ColumnMatch) bool { return m.Tasks == 0 }), maxMappings)
}

// targets lists where a column's tasks can go: the project's columns as they will be, and a new one of its own name.
func (p ImportPreview) targets(f frame.Frame, m board.ColumnMatch) (options []views.Option) {
	had := f.FindProject(p.Report.Project).Columns
	for _, c := range p.Report.ProjectColumns {
		if c.Status == board.InputRequired || p.Source == "" && c.Status != board.Working {
			continue
		}
		label := c.Name
		if c.Stage == board.ReadyStage {
			label += " (workers start)"
		} else if had != nil && !slices.ContainsFunc(had, func(old board.Column) bool { return old.Name == c.Name }) {
			label += " (new)"
		}
		options = append(options, views.Option{Value: c.Name, Label: label})
	}
	sentElsewhere := m.Status.Ended() || p.Matched[m.From] != ""
	if sentElsewhere && !slices.ContainsFunc(p.Report.ProjectColumns, func(c board.Column) bool { return strings.EqualFold(c.Name, m.From) }) {
		options = append(options, views.Option{Value: m.From, Label: views.Truncate(m.From, views.ExcerptLength) + " (new)"})
	}
	return options
}

func (p ImportPreview) accounts() []views.Option {
	options := []views.Option{{Label: "No account"}}
	for _, person := range p.Team {
		options = append(options, accountOption(person.Who))
	}
	return options
}

// maxFields limits the menus for a table's columns with a role, and again for those without, as [maxMappings] does.
const maxFields = 80

// maxUnfolded is how many columns a table can have before those without a role are folded away.
const maxUnfolded = 16

// sheetFields splits a wide table's columns into those that have a role, and the rest.
// A narrow one keeps the file's order, so that no menu moves when it is given a role.
func sheetFields(s transfer.Sheet) (used, rest []transfer.Field) {
	if len(s.Fields) <= maxUnfolded {
		return s.Fields, nil
	}
	for _, f := range s.Fields {
		if f.Role == transfer.NoRole && f.Basis != transfer.ByChoice {
			rest = append(rest, f)
		} else {
			used = append(used, f)
		}
	}
	return views.First(used, maxFields), views.First(rest, maxFields)
}

// roleOptions gives a column's menu, and the value to select. A role that nobody chose has the empty
// value, so that it gives way when another column is chosen for it.
func roleOptions(s transfer.Sheet, f transfer.Field) (options []views.Option, chosen string) {
	for _, role := range s.Roles {
		name := strings.NewReplacer("-", " ", "id", "ID").Replace(string(role))
		o := views.Option{Value: string(role) + "=Column " + f.Letter, Label: strings.ToUpper(name[:1]) + name[1:]}
		if role == transfer.NoRole {
			o.Label = "Keep as text"
		}
		if role == f.Role && f.Basis == transfer.ByChoice {
			chosen = o.Value
		} else if role == f.Role {
			o.Value = ""
		}
		options = append(options, o)
	}
	return options, chosen
}

func importAudience(r board.ImportReport) string {
	if r.Private {
		return r.Project + " is private. Only admins and its members see it."
	}
	return "Everybody on the team sees " + r.Project + ", and so do their assistants."
}
