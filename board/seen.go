package board

import (
	"context"
	"encoding/json"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
)

// Seen is the state of a task as a page showed it. A prompt or a drag sends it back, and [WithSeen] then keeps the
// action from applying to a newer claim, review or attempt. Edits of the task's text do not change it.
type Seen struct {
	Task    string `json:"task"`
	Attempt int    `json:"attempt"`
	// Review is the id of the open review.
	Review string `json:"review,omitzero"`
	// Work is nil for an action that does not depend on who holds the task, and that does nothing to an ended task.
	Work *SeenWork `json:"work,omitzero"`
	// Open is nil for an action that does not depend on the task's questions, blockers and subtasks.
	Open *SeenOpen `json:"open,omitzero"`
	// Plan is nil for an action that sets neither the assignee nor the due date.
	Plan *SeenPlan `json:"plan,omitzero"`
}

// SeenPlan says who was to do a task, and by when.
type SeenPlan struct {
	Assignee string `json:"assignee,omitzero"`
	Due      string `json:"due,omitzero"`
}

// SeenWork says who held a task, or how it had ended.
type SeenWork struct {
	Ended Status `json:"ended,omitzero"`
	// Claim is a hash of the claim's id, which tells claims apart without revealing the id.
	Claim           string `json:"claim,omitzero"`
	CancelRequested bool   `json:"stopping,omitzero"`
}

// SeenOpen lists what ending or deleting a task would withdraw, cancel or ignore. Only additions count as a change: a
// question that has been answered since does not.
type SeenOpen struct {
	Questions    []string `json:"questions,omitzero"`
	Blockers     []string `json:"blockers,omitzero"`
	Subtasks     int      `json:"subtasks,omitzero"`
	OpenSubtasks int      `json:"open_subtasks,omitzero"`
}

// ErrChanged matches, with errors.Is, the [Conflict] which says that a task is no longer as it was seen.
var ErrChanged = &Error{Code: Conflict, Message: "The task has changed."}

// Seen is the state that the card shows.
func (c Card) Seen() Seen {
	s := Seen{Task: c.Key, Attempt: c.Attempt, Work: &SeenWork{Claim: c.claimMark, CancelRequested: c.CancelRequested}}
	if c.Status.Ended() {
		s.Work.Ended = c.Status
	}
	if c.Asking != nil && c.Asking.Kind == Review {
		s.Review = c.Asking.ID
	}
	return s
}

// SeenWithPlan is the card's state with its assignee and due date.
func (c Card) SeenWithPlan() Seen {
	s := c.Seen()
	s.Plan = &SeenPlan{Due: c.Due}
	if c.Assignee != nil {
		s.Plan.Assignee = c.Assignee.Name
	}
	return s
}

// SeenInFull is the card's state with the task's open questions, subtasks and blockers.
func (t Task) SeenInFull() Seen {
	s := t.Seen()
	s.Open = &SeenOpen{Subtasks: t.SubtaskCounts.Total(), OpenSubtasks: t.SubtaskCounts.open()}
	for _, q := range t.Questions {
		if q.State == Unanswered {
			s.Open.Questions = append(s.Open.Questions, q.ID)
		}
	}
	for _, b := range t.BlockedBy {
		if b.Status != Completed {
			s.Open.Blockers = append(s.Open.Blockers, b.Key)
		}
	}
	return s
}

// String is the form that [ParseSeen] reads.
func (s Seen) String() string {
	text, _ := json.Marshal(s) // it holds nothing that can fail
	return string(text)
}

// ParseSeen reads what [Seen.String] wrote.
func ParseSeen(text string) (s Seen, err error) {
	if json.Unmarshal([]byte(text), &s) != nil {
		return s, Invalid.Errorf("This form could not be read, so nothing was changed. Load its page again.")
	}
	return s, nil
}

type seenKey struct{}

// WithSeen returns a context that makes a write check first, in the same transaction, that each task is still as it was
// seen. If one is not, the write is refused with [ErrChanged].
func WithSeen(ctx context.Context, seen ...Seen) context.Context {
	return context.WithValue(ctx, seenKey{}, seen)
}

func (tx *tx) mustBeAsSeen(ctx context.Context) error {
	all, _ := ctx.Value(seenKey{}).([]Seen)
	if err := refusal.CheckCount("tasks", len(all), maxTasksAtOnce); err != nil {
		return err
	}
	return sliceutil.ForEach(all, func(seen Seen) error {
		t, err := tx.findTask(seen.Task)
		if err != nil {
			return err
		}
		retried, err := tx.retriesUsed(t)
		if err != nil {
			return err
		}
		if seen.Attempt < t.attempt && seen.Attempt >= t.attempt-retried {
			seen.Attempt = t.attempt // a retry goes on with the same work, and only its holder has changed
		}
		var now Task
		if seen.Open != nil {
			now, err = tx.showTask(t)
		} else {
			now.Card, err = tx.showCard(t)
		}
		if err != nil {
			return err
		}
		change := seen.changeTo(now)
		if change == "" {
			return nil
		}
		return Conflict.Errorf("%s %s since you saw it, so nothing was changed.", t.key(), change).Matching(ErrChanged)
	})
}

// changeTo says what has happened to the task, or is empty if nothing that matters has.
func (s Seen) changeTo(t Task) string {
	now := t.SeenInFull()
	switch {
	case now.Attempt != s.Attempt:
		return "has been reopened"
	case now.Work.Ended != "" && s.Work == nil:
		return ""
	case now.Work.Ended != "" && now.Work.Ended != s.Work.Ended:
		return "has ended as " + string(t.Status)
	case now.Review != s.Review && now.Review != "":
		return "has gone to review"
	case now.Review != s.Review:
		return "has been sent back from review"
	case s.Work == nil:
		return ""
	case now.Work.Claim != s.Work.Claim && t.Claim != nil:
		return "has been claimed by " + t.Claim.Holder.Name
	case now.Work.Claim != s.Work.Claim:
		return "has lost its holder"
	case now.Work.CancelRequested != s.Work.CancelRequested:
		return "has been asked to stop"
	case s.Plan != nil && s.Plan.Due != t.Due:
		return "has been rescheduled"
	case s.Plan != nil && *s.Plan != *t.SeenWithPlan().Plan:
		return "has been reassigned"
	case s.Open == nil:
		return ""
	case hasNew(now.Open.Questions, s.Open.Questions):
		return "has had a new question"
	case now.Open.Subtasks > s.Open.Subtasks || now.Open.OpenSubtasks > s.Open.OpenSubtasks:
		return "has gained a subtask"
	case hasNew(now.Open.Blockers, s.Open.Blockers):
		return "has gained a blocker"
	}
	return ""
}

func hasNew(now, before []string) bool {
	return slices.ContainsFunc(now, func(item string) bool { return !slices.Contains(before, item) })
}
