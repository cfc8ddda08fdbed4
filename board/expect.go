package board

import (
	"context"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// named is what a call names. Any of it may be empty or wrong.
type named struct{ project, task, claimID string }

// expecting returns the context for an operation on what a call names. On PostgreSQL the first round trip then looks that up, and
// for a write locks its project, so that the write need not start again. It changes no result.
func expecting(ctx context.Context, a Actor, n named) context.Context {
	return store.Expecting(ctx, func(t *store.Tx) {
		tx := txOf(t)
		tx.lockSoon(a, n)
		tx.Ahead(func() {
			if n.task != "" {
				_, _ = tx.taskID(n.task)
			} else if n.project != "" {
				_, _ = tx.FindProject(n.project)
			}
		})
	})
}

func (tx *tx) lockSoon(a Actor, n named) {
	const byKey = `SELECT id FROM projects WHERE key = $1`
	switch m := taskRef.FindStringSubmatch(textutil.NameKey(n.task)); {
	case store.ProjectOf(a) != 0:
		tx.LockSoon(`$1`, store.ProjectOf(a))
	case n.project != "":
		tx.LockSoon(byKey, strings.ToUpper(textutil.NameKey(n.project)))
	case m != nil && m[3] != "":
		tx.LockSoon(`SELECT project_id FROM tasks WHERE public_id = $1`, m[3])
	case m != nil:
		tx.LockSoon(byKey, strings.ToUpper(m[1]))
	case n.claimID != "":
		tx.LockSoon(`SELECT t.project_id FROM claims c JOIN tasks t ON t.id = c.task_id WHERE c.id = $1`, textutil.NameKey(n.claimID))
	}
}

// projectAhead reads ahead what [tx.project] needs.
func (tx *tx) projectAhead(id store.RowID) {
	tx.Ahead(func() {
		tx.ProjectAhead(id)
		_ = tx.loadColumns(&project{ProjectRow: &store.ProjectRow{ID: id}})
	})
}

// replyAhead reads ahead what nearly every reply about one task needs, and the commit that follows it.
func (tx *tx) replyAhead(t *task) {
	tx.Ahead(func() {
		card := cardSet{t.id: {Status: t.status}}
		_ = tx.fillLabels(card)
		_ = tx.fillOutcomes(card, refusal.MaxResult)
		_, _ = tx.Who(t.createdBy)
		if len(tx.changed) == 1 {
			_ = tx.trackDelegations()
		}
	})
}
