package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/board/colour"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/stepwise"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// LabelUse is a label with the number of tasks that have it, ended and archived ones included.
type LabelUse struct {
	Name   string
	Colour colour.Name
	Tasks  int
}

// LabelChange renames a label on every task that has it.
type LabelChange struct {
	Label string
	Name  string
	// Merge allows Name to be another label's, which then takes this one's tasks. Without it that is a [Conflict].
	Merge bool
}

type storedLabel struct {
	id     store.RowID
	name   string
	colour colour.Name // empty for the default
}

// Labels lists the first 1,000 of a project's labels, by name. Only people can, since a token that is limited to one task
// must not see the labels of others.
func (b *Board) Labels(ctx context.Context, a Actor, project string) ([]string, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]string, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		if err := tx.Me.MustBePerson("list labels"); err != nil {
			return nil, err
		}
		return sqldb.Values[string](tx.SQL, `SELECT name FROM labels WHERE project_id = $1 ORDER BY name_key LIMIT 1000`, p.ID)
	})
}

// LabelUses lists a project's labels, oldest first. Only admins can.
func (b *Board) LabelUses(ctx context.Context, a Actor, key string, paging Paging) (Page[LabelUse], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[LabelUse], error) {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return Page[LabelUse]{}, err
		}
		var w sqldb.Where
		w.And(`project_id = ?`, p.ID)
		return store.PageOf(tx.Tx, store.Listing{From: "labels", Order: []string{"id"}}, &w, paging, tx.labelUse)
	})
}

func (tx *tx) labelUse(id store.RowID) (l LabelUse, err error) {
	var stored storedLabel
	err = tx.Row(`SELECT name, colour, (SELECT count(*) FROM task_labels WHERE label_id = $1) FROM labels WHERE id = $1`, id).
		Scan(&stored.name, &stored.colour, &l.Tasks)
	l.Name, l.Colour = stored.name, stored.shownColour()
	return l, err
}

// LabelUse returns one label, named in any letter case. Only admins can.
func (b *Board) LabelUse(ctx context.Context, a Actor, key, name string) (LabelUse, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (LabelUse, error) {
		p, err := tx.findProjectAsAdmin(key)
		if err != nil {
			return LabelUse{}, err
		}
		l, err := tx.findLabel(p, name)
		if err != nil {
			return LabelUse{}, err
		}
		return tx.labelUse(l.id)
	})
}

// labelNamed finds a label in any letter case. It returns the zero label if the project has none of that name.
func (tx *tx) labelNamed(p *project, name string) (l storedLabel, err error) {
	err = tx.Row(`SELECT id, name, colour FROM labels WHERE project_id = $1 AND name_key = $2`, p.ID, textutil.NameKey(name)).
		Scan(&l.id, &l.name, &l.colour)
	if sqldb.Missing(err) {
		return l, nil
	}
	return l, err
}

func (tx *tx) findLabel(p *project, name string) (storedLabel, error) {
	l, err := tx.labelNamed(p, name)
	if err != nil {
		return l, err
	}
	if l.id == 0 {
		return l, NotFound.Errorf("%s has no label %s. Somebody may have just renamed or deleted it.", p.Key, textutil.Quote(name))
	}
	return l, nil
}

// RenameLabel renames a label or merges it into another. Only admins can.
func (b *Board) RenameLabel(ctx context.Context, a Actor, key string, c LabelChange) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		from, err := tx.findLabelToChange(p, c.Label)
		if err != nil {
			return err
		}
		if err := refusal.CheckLine("label", &c.Name, refusal.MaxName); err != nil {
			return err
		}
		if c.Name == from.name {
			return nil
		}
		into, err := tx.labelNamed(p, c.Name)
		switch {
		case err != nil:
			return err
		case into.id == 0 && strings.ContainsAny(c.Name, textutil.Commas):
			return Invalid.Errorf("A label cannot hold a comma, since commas separate labels. Choose a name without one.")
		case into.id == 0 || into.id == from.id:
			return tx.renameLabel(p, from, c.Name)
		case !c.Merge:
			return Conflict.Errorf("There is already a label %s. Merge the two, or choose another name.", textutil.Quote(into.name))
		}
		return tx.begin(p, stepwise.Change{Kind: stepwise.Merge, LabelID: from.id, TargetID: into.id})
	})
}

// DeleteLabel takes a label off every task. Only admins can.
func (b *Board) DeleteLabel(ctx context.Context, a Actor, key, name string) error {
	return b.inProjectAsAdmin(ctx, a, key, func(tx *tx, p *project) error {
		l, err := tx.findLabelToChange(p, name)
		if err != nil {
			return err
		}
		return tx.begin(p, stepwise.Change{Kind: stepwise.Merge, LabelID: l.id})
	})
}

// labelNames splits and checks the labels that a caller gave.
func (tx *tx) labelNames(p *project, given []string) (names []string, err error) {
	if err := refusal.CheckCount("labels", len(given), maxLabels); err != nil {
		return nil, err
	}
	for _, text := range given {
		if err := refusal.CheckSize("label", text, refusal.MaxBody); err != nil {
			return nil, err
		}
		parts, err := tx.splitLabel(p, text)
		if err != nil {
			return nil, err
		}
		names = append(names, parts...)
	}
	err = refusal.CheckLines("label", &names, refusal.MaxName, maxLabels)
	return names, err
}

// splitLabel splits a text at commas: "infra,login" is two labels. A label that the project already has with a comma, from
// an earlier release, is still named by its whole name.
func (tx *tx) splitLabel(p *project, text string) (names []string, _ error) {
	if !strings.ContainsAny(text, textutil.Commas) {
		return []string{text}, nil
	}
	stored, err := tx.labelNamed(p, text)
	if err != nil {
		return nil, err
	}
	if stored.id != 0 {
		return []string{stored.name}, nil
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(textutil.Commas, r) }) {
		if name := textutil.OneLine(part); name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

// addLabel puts a label on a task, and reports whether it was new there. A label keeps the spelling with which its project
// first used it.
func (tx *tx) addLabel(t *task, name string) (bool, error) {
	err := tx.Exec(`INSERT INTO labels (project_id, name, name_key) VALUES ($1, $2, $3) ON CONFLICT (name_key, project_id) DO NOTHING`,
		t.project.ID, name, textutil.NameKey(name))
	if err != nil {
		return false, err
	}
	return tx.Change(`INSERT INTO task_labels (task_id, label_id)
		SELECT CAST($1 AS BIGINT), id FROM labels WHERE project_id = $2 AND name_key = $3 ON CONFLICT (task_id, label_id) DO NOTHING`,
		t.id, t.project.ID, textutil.NameKey(name))
}

func (tx *tx) changeLabels(t *task, add, remove []string) error {
	add, err := tx.labelNames(t.project, add)
	if err != nil {
		return err
	}
	remove, err = tx.labelNames(t.project, remove)
	if err != nil {
		return err
	}
	for _, name := range remove {
		removed, err := tx.Change(`DELETE FROM task_labels WHERE task_id = $1 AND label_id IN (SELECT id FROM labels WHERE name_key = $2)`,
			t.id, textutil.NameKey(name))
		if err != nil {
			return err
		}
		if removed {
			tx.noteRemovedLabel(t, name)
			if err := tx.recordChange(t, PropLabels, name, ""); err != nil {
				return err
			}
		}
	}
	return tx.addItems(t, PropLabels, "task_labels", maxLabels, add, tx.addLabel)
}

func (tx *tx) labels(t *task) ([]string, error) {
	return sqldb.Values[string](tx.SQL, `SELECT l.name FROM task_labels tl JOIN labels l ON l.id = tl.label_id
		WHERE tl.task_id = $1 ORDER BY tl.label_id`, t.id)
}

// fillLabels fills in the labels of some cards, oldest label first.
func (tx *tx) fillLabels(d cardSet) error {
	type label struct {
		taskID, id store.RowID
		name       string
		colour     colour.Name
	}
	var all []label
	err := d.fill(tx, anyCard, func(r sqldb.Row) error {
		var l label
		err := r.Scan(&l.taskID, &l.id, &l.name, &l.colour)
		all = append(all, l)
		return err
	}, `l.id, l.name, l.colour`, `task_labels tl JOIN labels l ON l.id = tl.label_id WHERE tl.task_id = s.value`)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b label) int { return cmp.Compare(a.id, b.id) })
	for _, l := range all {
		card := d[l.taskID]
		card.Labels = append(card.Labels, l.name)
		if l.colour == "" {
			continue
		}
		if card.LabelColours == nil {
			card.LabelColours = colour.Chosen{}
		}
		card.LabelColours[l.name] = l.colour
	}
	return nil
}
