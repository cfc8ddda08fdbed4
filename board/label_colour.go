package board

import (
	"context"

	"docket/board/colour"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// propLabelColour is the setting whose values read as "bug: red".
const propLabelColour Property = "label_colour"

func (l storedLabel) shownColour() colour.Name { return colour.Chosen{l.name: l.colour}.Of(l.name) }

// SetLabelColour gives a label one of the palette's colours. Only admins can.
func (b *Board) SetLabelColour(ctx context.Context, a Actor, key, label string, c colour.Name) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		l, err := tx.findLabel(p, label)
		if err != nil {
			return err
		}
		if err := c.Check(); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE labels SET colour = $2 WHERE id = $1`, l.id, c); err != nil {
			return err
		}
		return tx.RecordSetting(p.ProjectRow, propLabelColour, l.name+": "+string(l.shownColour()), l.name+": "+string(c))
	})
}

// LabelColours returns the colours that were set for a project's labels. Only people can, as with [Board.Labels].
func (b *Board) LabelColours(ctx context.Context, a Actor, project string) (colour.Chosen, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (colour.Chosen, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		if err := tx.Me.MustBePerson("list labels"); err != nil {
			return nil, err
		}
		return tx.labelColours(p)
	})
}

func (tx *tx) labelColours(p *project) (colour.Chosen, error) {
	labels, err := sqldb.All(tx.SQL, func(r sqldb.Row) (l storedLabel, err error) {
		err = r.Scan(&l.name, &l.colour)
		return l, err
	}, `SELECT name, colour FROM labels WHERE project_id = $1 AND colour <> ''`, p.ID)
	if len(labels) == 0 {
		return nil, err
	}
	chosen := colour.Chosen{}
	for _, l := range labels {
		chosen[l.name] = l.colour
	}
	return chosen, err
}
