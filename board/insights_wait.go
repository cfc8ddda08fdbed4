package board

import (
	"cmp"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// pause is the time for which one question was open.
type pause struct {
	taskID   store.RowID
	from, to store.Instant
	state    QuestionState
}

// tallyWaits returns the number of questions that are still open.
func (tx *tx) tallyWaits(p *project, c calendar) (open int, err error) {
	pauses, err := tx.pauses(p, c.start)
	slices.SortFunc(pauses, func(a, b pause) int { return cmp.Or(cmp.Compare(a.taskID, b.taskID), cmp.Compare(a.from, b.from)) })
	// A task with two questions open waits once, so each pause starts where the task's earlier ones ended.
	var counted pause
	for _, q := range pauses {
		switch q.state {
		case Unanswered:
			open++
		case Accepted, Declined:
			t := c.weekOf(q.to)
			t.toAnswer = append(t.toAnswer, max(0, q.to.Since(q.from)))
		}
		if q.taskID != counted.taskID {
			counted = pause{taskID: q.taskID}
		}
		c.addWait(max(q.from, counted.to), q.to)
		counted.to = max(counted.to, q.to)
	}
	return open, err
}

func (tx *tx) pauses(p *project, since store.Instant) ([]pause, error) {
	w := tx.ofTasks("q.task_id", []store.RowID{p.ID})
	w.And(`q.ended_at IS NULL OR q.ended_at >= ?`, since)
	return sqldb.All(tx.SQL, func(r sqldb.Row) (q pause, err error) {
		var expiresAt store.Instant
		err = r.Scan(&q.taskID, &q.from, &q.to, &expiresAt, &q.state)
		switch q.state {
		case Unanswered:
			q.to = tx.Now
		case Expired:
			q.to = expiresAt // it may have been closed much later, by a server that was down
		}
		return q, err
	}, `SELECT q.task_id, q.asked_at, q.ended_at, q.expires_at, q.state FROM questions q`+w.String(), w.Args...)
}

// addWait gives each week the part of a wait that fell in it.
func (c calendar) addWait(from, to store.Instant) {
	for i := range c.weeks {
		c.weeks[i].waited += Total(max(0, min(to, c.startOf(i+1))-max(from, c.startOf(i))))
	}
}
