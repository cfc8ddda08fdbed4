package board

import (
	"slices"
	"time"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Pending is what a working [Handle] still waits for.
type Pending struct {
	// Task is the first of its tasks that is open, and Ended how many of Count have ended.
	Task         Card
	Ended, Count int
	// Question is the one that it waits for, or the oldest that is open on Task or beneath it.
	Question *Question
	// Relayable holds, for a [CreateHandle], the oldest 16 open questions on its task or beneath it that the actor may answer.
	Relayable []Question
}

// openBeneath selects the open questions q of task $1 and its descendants.
const openBeneath = `SELECT q.id FROM lineage l CROSS JOIN questions q WHERE l.ancestor_id = $1 AND q.task_id = l.task_id AND q.state = 'open'`

func (tx *tx) addPending(s *Handle, h *handle) (err error) {
	p, updated := &Pending{Count: len(h.tasks)}, h.createdAt
	first := h.tasks[0]
	for _, t := range slices.Backward(h.tasks) {
		updated = max(updated, t.updatedAt)
		if t.status.Ended() {
			p.Ended++
		} else {
			first = t
		}
	}
	p.Task, err = tx.showCard(first)
	if err != nil {
		return err
	}
	questionID := h.questionID()
	if questionID == 0 && (p.Task.SubtaskCounts.Total() > 0 || first.status == InputRequired) {
		// Its subtasks' questions are part of what it reports.
		beneath, err := sqldb.Value[store.Instant](tx.SQL, `SELECT max(t.updated_at) FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1`, first.id)
		updated = max(updated, beneath)
		if err != nil {
			return err
		}
		questionID, err = tx.QueryID(openBeneath+` ORDER BY q.id LIMIT 1`, first.id)
		if err != nil {
			return err
		}
	}
	if questionID != 0 {
		q, err := tx.showQuestion(questionID)
		if err != nil {
			return err
		}
		p.Question = &q
		p.Relayable, err = tx.relayable(h)
		if err != nil {
			return err
		}
	}
	s.Pending, s.UpdatedAt, s.PollInterval = p, updated.Time(), tx.handlePollInterval(h)
	return nil
}

// easyPolls is how many polls a second a server takes before it asks for fewer.
const easyPolls = 500

func (tx *tx) handlePollInterval(h *handle) time.Duration {
	load := max(1, tx.board.polls.rate(tx.Now.Time())/easyPolls)
	return min(pollInterval(tx.Now.Since(h.createdAt))*time.Duration(load), maxPollInterval, h.longestSilence())
}

// longestSilence is how seldom a handle can be polled, when polls are what keep it and its claim alive.
// The claim's clock may start at any moment, so it counts while it is stopped too.
func (h *handle) longestSilence() time.Duration {
	if c := h.claim; c != nil && c.ending == "" {
		return min(h.life/8, c.lease/4)
	}
	return h.life / 8
}
