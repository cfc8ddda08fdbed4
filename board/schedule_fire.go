package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/schedule"
	"docket/board/template"
)

// firingTime is how long one sweep fires schedules, so that deadlines are still settled on time. The rest stay due.
const firingTime = 500 * time.Millisecond

// fireSchedules fires the schedules that are due, each in a transaction of its own. If none is, it only reads.
func (b *Board) fireSchedules(ctx context.Context) error {
	var all []schedule.Due
	err := b.store.Transact(ctx, store.Read, func(tx *store.Tx) (err error) {
		all, err = schedule.AllDue(tx)
		return err
	})
	var spent time.Duration
	failed := map[store.RowID]bool{} // projects, so that one which stays locked holds up the others only once
	for _, due := range all {
		if failed[due.ProjectID] || spent >= firingTime {
			continue
		}
		start := time.Now()
		if failure := b.fire(ctx, due); failure != nil {
			failed[due.ProjectID], err = true, cmp.Or(err, failure)
		} else {
			spent += time.Since(start)
		}
	}
	return err
}

// fire fires one schedule, or records why it could not. After an error the schedule is still due.
func (b *Board) fire(ctx context.Context, due schedule.Due) error {
	var err error
	for range 2 { // so that a passing fault does not cost the schedule this time
		err = b.transact(ctx, store.Write, func(tx *tx) error { return due.Fire(tx.Tx, tx.startScheduled) })
		if err == nil || sqldb.Down(err) {
			return err
		}
	}
	cause := ErrorOf(err).Message
	if ErrorOf(err).Code == Unavailable {
		b.store.Log.Error("a schedule failed", "error", cmp.Or(ErrorOf(err).Unwrap(), err))
		cause = "Docket met an error, which is in the server's log."
	}
	return b.store.Transact(ctx, store.Write, func(tx *store.Tx) error { return due.Refuse(tx, cause) })
}

// startScheduled is the board's [schedule.Start].
func (tx *tx) startScheduled(row *store.ProjectRow, templateID store.RowID, inputs map[string]string, e store.Event) (store.RowID, error) {
	p, err := tx.project(row.ID)
	if err != nil {
		return 0, err
	}
	t, err := template.Load(tx.Tx, templateID)
	if err != nil {
		return 0, err
	}
	tops, err := tx.startTemplate(p, t, setOf(inputs))
	if err != nil {
		return 0, err
	}
	return tops[0].id, tx.record(tops[0], e)
}

// checkScheduledStart is the board's [schedule.StartCheck].
func checkScheduledStart(inner *store.Tx, row *store.ProjectRow, name string, seenVersion int, inputs map[string]string) (store.RowID, error) {
	tx := txOf(inner)
	p, err := tx.project(row.ID)
	if err != nil {
		return 0, err
	}
	t, err := template.Find(inner, row, name)
	if err != nil {
		return 0, err
	}
	if err := t.MustBeVersion(seenVersion); err != nil {
		return 0, err
	}
	_, err = tx.checkStart(p, t, setOf(inputs))
	return t.RowID, err
}

func setOf(inputs map[string]string) (set template.Set) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		set.Inputs = append(set.Inputs, template.Input{Name: name, Value: inputs[name]})
	}
	return set
}
