package board

import (
	"context"
	"slices"
	"sync"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// targetPollRate is how many polls a second a server takes before it asks for fewer.
const targetPollRate = 500

// openBeneath selects the open questions q of task $1 and its descendants.
const openBeneath = `SELECT q.id FROM lineage l CROSS JOIN questions q WHERE l.ancestor_id = $1 AND q.task_id = l.task_id AND q.state = 'open'`

// Pending is what a working [Handle] still waits for.
type Pending struct {
	// Task is the first of the awaited tasks that is still open. Count is how many are awaited, and Ended how many of
	// those have ended.
	Task         Card
	Ended, Count int
	// Question is the awaited question, or else the oldest open one on Task or its descendants.
	Question *Question
	// Relayable holds, for a [CreateHandle], the oldest 16 open questions on its task or beneath it that the actor may answer.
	Relayable []Question
	// Message is the oldest that the actor has not seen on the handle's tasks, if there is one. It does not end the handle.
	Message *Message
}

// Handle polls a handle. Polling a working handle keeps it and its claim alive. Polling a completed one returns its
// reply, and collects the answers in it.
func (b *Board) Handle(ctx context.Context, a Actor, id string) (Handle, error) {
	b.polls.count(b.Now())
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (Handle, error) {
		h, err := tx.findHandle(id)
		if err != nil {
			return Handle{}, err
		}
		return tx.pollHandle(h)
	})
}

func (tx *tx) pollHandle(h *handle) (s Handle, err error) {
	if h.status == Working {
		if err := tx.keepAlive(h.awaited, false); err != nil {
			return s, err
		}
		if err := tx.renewHandle(h); err != nil {
			return s, err
		}
	}
	s = Handle{
		ID: h.publicID, Kind: h.kind, Status: h.status,
		CreatedAt: h.createdAt.Time(), UpdatedAt: h.endedAt.Time(), ExpiresAt: h.expiresAt.Time(),
	}
	switch h.status {
	case Working:
		err = tx.addPending(&s, h)
	case Completed:
		s.Reply, err = tx.deliver(h)
	}
	return s, err
}

// renewHandle restarts a handle's lifetime once less than a quarter is left, so that most polls write nothing. A 30-day
// handle is renewed in its last 7.5 days.
func (tx *tx) renewHandle(h *handle) error {
	if h.expiresAt.Since(tx.Now) >= h.life/4 {
		return nil
	}
	if err := tx.MustWrite(); err != nil {
		return err
	}
	h.expiresAt = tx.Now.Add(h.life)
	return tx.Exec(`UPDATE handles SET expires_at = $2 WHERE id = $1`, h.id, h.expiresAt)
}

// addPending fills in what a working handle still waits for, when that last changed, and when to poll again.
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
		// The handle reports its subtasks' questions, so a change to a subtask counts as an update.
		beneath, err := sqldb.Value[store.Instant](tx.SQL,
			`SELECT max(t.updated_at) FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1`, first.id)
		if err != nil {
			return err
		}
		updated = max(updated, beneath)
		questionID, err = tx.oldestOpenBeneath(first)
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
	messages, err := tx.handleMessages(h)
	if err != nil {
		return err
	}
	if len(messages) > 0 {
		p.Message, updated = &messages[0], max(updated, store.InstantOf(messages[0].At))
	}
	s.Pending, s.UpdatedAt, s.PollInterval = p, updated.Time(), tx.handlePollInterval(h)
	return nil
}

// oldestOpenBeneath returns the oldest open question that the caller sees on a task or its descendants, or zero.
func (tx *tx) oldestOpenBeneath(t *task) (store.RowID, error) {
	if !tx.Me.SubmitOnly {
		return tx.QueryID(openBeneath+` ORDER BY q.id LIMIT 1`, t.id)
	}
	ids, err := tx.openForSubmitter(t)
	if len(ids) == 0 {
		return 0, err
	}
	return ids[0], err
}

// handlePollInterval suggests when to poll a handle again. It grows with the handle's age and the server's load: at
// 1,000 polls a second it doubles. It is never over 30 seconds or the handle's maxPollGap.
func (tx *tx) handlePollInterval(h *handle) time.Duration {
	load := max(1, tx.board.polls.rate(tx.Now.Time())/targetPollRate)
	return min(pollInterval(tx.Now.Since(h.createdAt))*time.Duration(load), maxPollInterval, h.maxPollGap())
}

// maxPollGap is the longest safe time between polls: an eighth of the handle's lifetime, or a quarter of its claim's
// lease if that is less. A paused lease counts too, since it may resume at any moment.
func (h *handle) maxPollGap() time.Duration {
	if c := h.claim; c != nil && c.ending == "" {
		return min(h.life/8, c.lease/4)
	}
	return h.life / 8
}

// Relayable returns a handle's [Pending.Relayable]. Unlike a poll, it collects no answers.
func (b *Board) Relayable(ctx context.Context, a Actor, handle string) ([]Question, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) ([]Question, error) {
		h, err := tx.findHandle(handle)
		if err != nil {
			return nil, err
		}
		return tx.relayable(h)
	})
}

// RelayAnswers answers questions that a handle offers as [Pending.Relayable], and passes over any others.
// If one answer is refused, none is taken.
func (b *Board) RelayAnswers(ctx context.Context, a Actor, handle string, answers []NewAnswer) error {
	return b.inTx(ctx, a, store.Write|store.OpenToSubmitters, func(tx *tx) error {
		h, err := tx.findHandle(handle)
		if err != nil {
			return err
		}
		offered, err := tx.relayable(h)
		if err != nil {
			return err
		}
		return sliceutil.ForEach(answers, func(n NewAnswer) error {
			if !slices.ContainsFunc(offered, func(q Question) bool { return q.ID == n.Question }) {
				return nil
			}
			q, t, err := tx.findQuestion(n.Question)
			if err != nil || q.state != Unanswered { // an earlier answer may have ended its task
				return err
			}
			if err := tx.answer(q, t, n); err != nil {
				e := *ErrorOf(err)
				e.Message = "Question " + q.publicID + " is still open. " + e.Message
				return &e
			}
			return nil
		})
	})
}

// relayable lists the questions for [Pending.Relayable]. The SQL leaves out most that the caller cannot answer, such as
// approvals, so that they do not use up the limit. [question.mayBeAnsweredBy] makes the final check.
func (tx *tx) relayable(h *handle) ([]Question, error) {
	if h.kind != CreateHandle || h.status != Working || !tx.Me.MayAnswer {
		return nil, nil
	}
	if tx.Me.SubmitOnly {
		ids, err := tx.openForSubmitter(h.tasks[0])
		if err != nil {
			return nil, err
		}
		return sliceutil.Map(ids, tx.showQuestion)
	}
	open, err := store.LoadAll(tx.Tx, tx.showQuestion, openBeneath+` AND `+relayableFor("q", "$2")+` ORDER BY q.id LIMIT $3`,
		h.tasks[0].id, tx.Me.PersonID, maxOpenQuestions)
	return slices.DeleteFunc(open, func(q Question) bool { return !q.MayAnswer }), err
}

// relayableFor is the SQL condition that a question is no decision, and is for anybody or for one person. q names the question's
// table, and person is the parameter with that person's id.
func relayableFor(q, person string) string {
	return q + `.kind NOT IN ('approval', 'review') AND (NOT ` + q + `.addressed
		OR EXISTS (SELECT 1 FROM addressees a WHERE a.question_id = ` + q + `.id AND a.person_id = ` + person + `))`
}

// rateCounter measures events per second. Its rate is the count for this second or the previous one, whichever is higher.
type rateCounter struct {
	mu            sync.Mutex
	second        int64
	now, previous int
}

func (m *rateCounter) count(at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.advance(at)
	m.now++
}

func (m *rateCounter) rate(at time.Time) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.advance(at)
	return max(m.now, m.previous)
}

func (m *rateCounter) advance(at time.Time) {
	switch second := at.Unix(); {
	case second == m.second+1:
		m.second, m.now, m.previous = second, 0, m.now
	case second > m.second:
		m.second, m.now, m.previous = second, 0, 0
	}
}
