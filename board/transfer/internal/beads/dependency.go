package beads

import (
	"cmp"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

// dependency is a link to another issue. bd export writes the first two fields, and bd show --json the last two.
type dependency struct {
	On        string `json:"depends_on_id"`
	Type      string `json:"type"`
	ID        string `json:"id"`
	ShownType string `json:"dependency_type"`
}

func addDependencies(p *source.Project, t *board.PortableTask, r *jsonfile.Record) {
	t.Parent = r.Text("parent")
	for _, d := range jsonfile.Take[[]dependency](r, "dependencies") {
		other, kind := cmp.Or(d.On, d.ID), cmp.Or(d.Type, d.ShownType, "blocks")
		switch word := source.Word(kind); {
		case other == "":
			p.Warn(t.Where, "A dependency that names no issue is left out.")
		case word == "blocks":
			t.BlockedBy = append(t.BlockedBy, board.PortableBlocker{Task: other})
		case word == "parent child" && cmp.Or(t.Parent, other) == other:
			t.Parent = other
		case word == "parent child":
			p.Warn(t.Where, "A task has one parent, so %.60s is kept as a source field.", other)
			source.Keep(t, "Other parent", other)
		case word == "waits for" || word == "conditional blocks":
			p.Warn(t.Where, "Its %s link to %.60s is kept as a source field, and does not hold it back.", kind, other)
			source.Keep(t, kind, other)
		default:
			source.Keep(t, kind, other)
		}
	}
}
