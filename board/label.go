package board

import (
	"cmp"
	"context"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Labels lists the first 1,000 of a project's labels, by name. Only people can, since a task's scope must not see them all.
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

// addLabel reports whether the task lacked it. A label keeps the spelling that its project first saw.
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
	for _, name := range remove {
		removed, err := tx.Change(`DELETE FROM task_labels WHERE task_id = $1 AND label_id IN (SELECT id FROM labels WHERE name_key = $2)`,
			t.id, textutil.NameKey(name))
		if removed {
			err = tx.recordChange(t, PropLabels, name, "")
		}
		if err != nil {
			return err
		}
	}
	return tx.addItems(t, PropLabels, "task_labels", maxLabels, add, tx.addLabel)
}

func (tx *tx) labels(t *task) ([]string, error) {
	return sqldb.Values[string](tx.SQL, `SELECT l.name FROM task_labels tl JOIN labels l ON l.id = tl.label_id
		WHERE tl.task_id = $1 ORDER BY tl.label_id`, t.id)
}

func (tx *tx) addLabels(d deck) error {
	type label struct {
		taskID, id store.RowID
		name       string
	}
	var all []label
	err := d.fill(tx, anyCard, func(r sqldb.Row) error {
		var l label
		err := r.Scan(&l.taskID, &l.id, &l.name)
		all = append(all, l)
		return err
	}, `l.id, l.name`, `task_labels tl JOIN labels l ON l.id = tl.label_id WHERE tl.task_id = s.value`)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b label) int { return cmp.Compare(a.id, b.id) })
	for _, l := range all {
		d[l.taskID].Labels = append(d[l.taskID].Labels, l.name)
	}
	return nil
}
