package board

import (
	"context"
	"strconv"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const maxInOverview = 50

// Overview is all that an assistant needs to resume work when it remembers nothing: who it is, its projects, its claims and
// its questions. Claims and questions are the oldest 50, with counts of all.
type Overview struct {
	Me        Who
	Scope     Scope
	ReadOnly  bool
	MayAnswer bool
	Projects  []Project
	People    []Who

	Claims     []HeldTask
	ClaimCount int
	// Questions are the actor's own that are open, or have ended and are not collected yet.
	Questions     []Question
	QuestionCount int
	// WaitingOnOwner is the "For me" part of the owner's inbox, as far as the scope reaches.
	WaitingOnOwner      []Question
	WaitingOnOwnerCount int
	// Messages holds the latest 50 that the actor has not seen.
	Messages []Message
}

// HeldTask is a task that the actor has claimed, with its latest question if it has any.
type HeldTask struct {
	Card
	LatestQuestion *Question
	// AwaitsSubtasks is set while a subtask is open, or has ended and has not been read with the claim's own token.
	AwaitsSubtasks bool
}

// Overview describes the actor's scope, or one project in it. It does not mark any answer as collected.
func (b *Board) Overview(ctx context.Context, a Actor, project string) (Overview, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (o Overview, err error) {
		o = Overview{Me: a.Who(), ReadOnly: tx.Me.MustBeAbleToWrite() != nil, MayAnswer: tx.Me.MayAnswer}
		o.Scope, err = tx.scope()
		if err != nil {
			return o, err
		}
		projects, err := tx.findProjects(project)
		if err != nil {
			return o, err
		}
		o.Projects, err = sliceutil.Map(projects, tx.showProject)
		if err != nil {
			return o, err
		}
		ids := idsOf(projects)
		o.People, err = tx.people(ids...)
		if err != nil {
			return o, err
		}
		o.Claims, o.ClaimCount, err = tx.myClaims(ids)
		if err != nil {
			return o, err
		}
		o.Messages, err = tx.latestMessages(ids)
		if err != nil {
			return o, err
		}
		mine := tx.ofTasks("q.task_id", ids)
		mine.And(`q.asked_by = ? AND q.collected_at IS NULL AND q.state <> 'withdrawn' AND NOT q.permission`, tx.Me.ID)
		o.Questions, o.QuestionCount, err = tx.oldestQuestions(mine)
		if err != nil {
			return o, err
		}
		o.WaitingOnOwner, o.WaitingOnOwnerCount, err = tx.oldestQuestions(tx.inbox(ForMe, ids))
		return o, err
	})
}

func (tx *tx) oldestQuestions(w *sqldb.Where) ([]Question, int, error) {
	n, err := tx.countQuestions(w)
	if err != nil {
		return nil, 0, err
	}
	if n == 0 {
		return nil, 0, nil
	}
	query := `SELECT q.id FROM questions q` + w.String() + `ORDER BY q.id LIMIT ` + strconv.Itoa(maxInOverview)
	all, err := store.LoadAll(tx.Tx, tx.showQuestion, query, w.Args...)
	return all, n, err
}

func (tx *tx) myClaims(projectIDs []store.RowID) ([]HeldTask, int, error) {
	ids, err := tx.claimedBy(tx.Me.ID, projectIDs)
	if err != nil {
		return nil, 0, err
	}
	held, err := sliceutil.Map(ids[:min(len(ids), maxInOverview)], tx.heldTask)
	return held, len(ids), err
}

func (tx *tx) heldTask(id store.RowID) (h HeldTask, err error) {
	t, err := tx.task(id)
	if err != nil {
		return h, err
	}
	h.Card, err = tx.showCard(t)
	if err != nil {
		return h, err
	}
	h.AwaitsSubtasks, err = tx.awaitsSubtasks(t)
	if err != nil {
		return h, err
	}
	latest, err := store.LoadAll(tx.Tx, tx.showQuestion, `SELECT id FROM questions WHERE task_id = $1 ORDER BY id DESC LIMIT 1`, id)
	if len(latest) > 0 {
		h.LatestQuestion = &latest[0]
	}
	return h, err
}
