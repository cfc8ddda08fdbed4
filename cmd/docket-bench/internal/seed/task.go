package seed

import (
	"fmt"
	"math/rand/v2"
	"time"

	"docket/board"
)

// The tasks were made at an even pace over these two years.
var (
	began = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	span  = 2 * 365 * 24 * time.Hour
)

var priorities = []board.Priority{
	board.Urgent, board.High, board.High, board.Low, board.Low, board.Normal, board.Normal, board.Normal, board.Normal, board.Normal,
}

// taskBuilder makes one task and its history, event by event.
type taskBuilder struct {
	board.PortableTask
	r *rand.Rand
}

// Task returns one seeded task. The same size and number always give the same task.
func (s Size) Task(number int) board.PortableTask {
	place := slotOf(number)
	t := taskBuilder{r: rand.New(rand.NewPCG(uint64(number), 1))}
	t.create(number, began.Add(span/time.Duration(s)*time.Duration(number)))
	if chosen(number, RareHits, int(s)) {
		t.Description += " It belongs to the " + RareWord + " launch."
	}
	t.link(number, place)
	t.moveTo(place.column)
	for range t.r.IntN(4) {
		t.comment()
	}
	switch {
	case s.asks(number):
		t.ask()
	case place.answered:
		t.ask()
		t.answer()
	}
	if place.status.Ended() {
		t.end(place.status)
	}
	return t.PortableTask
}

// idOf looks random, as real ids do, since an index of ids in order would be kinder to the cache.
func idOf(number int) string { return newID(rand.New(rand.NewPCG(uint64(number), 2))) }

func newID(r *rand.Rand) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }

func (t *taskBuilder) record(e board.PortableEvent) {
	t.UpdatedAt = t.UpdatedAt.Add(time.Duration(1+t.r.IntN(600)) * time.Minute)
	e.At = t.UpdatedAt
	t.History = append(t.History, e)
}

func (t *taskBuilder) create(number int, at time.Time) {
	r := t.r
	t.ID, t.Number, t.Place, t.Version, t.Status, t.Column = idOf(number), int64(number), number, 1, board.Working, Backlog
	t.Title, t.Description, t.Priority = Title(r), Prose(r, 1+r.IntN(4)), pick(r, priorities)
	t.CreatedBy, t.CreatedAt, t.UpdatedAt = anybody(r), at, at
	t.History = []board.PortableEvent{{At: at, By: t.CreatedBy, Kind: board.EventCreated, After: t.Title}}
	if number%5 < 3 {
		t.Description += commonSentence(r)
	}
	for _, i := range r.Perm(len(Labels))[:r.IntN(3)] {
		t.Labels = append(t.Labels, Labels[i])
	}
	if r.IntN(4) == 0 {
		t.Assignee = pick(r, People)
	}
	if r.IntN(10) == 0 {
		t.Checklist = []board.ChecklistItem{{Text: "Reproduce it", Done: true}, {Text: Title(r)}, {Text: "Tell support"}}
	}
}

func (t *taskBuilder) link(number int, place slot) {
	t.Group = place.group
	if place.parent != 0 {
		t.Parent = idOf(inPattern(number, place.parent))
	}
	if place.blocker != 0 {
		blocker := inPattern(number, place.blocker)
		t.BlockedBy = []board.PortableBlocker{{Task: idOf(blocker)}}
		t.record(board.PortableEvent{By: t.CreatedBy, Kind: board.EventChanged, Field: board.PropBlockedBy, Subject: idOf(blocker), After: Key(blocker)})
	}
}

func (t *taskBuilder) moveTo(column string) {
	for _, next := range []string{Ready, InProgress} {
		if t.Column == column {
			return
		}
		t.record(board.PortableEvent{By: anybody(t.r), Kind: board.EventChanged, Field: board.PropColumn, Before: t.Column, After: next})
		t.Column = next
		if next == Ready {
			t.ReadyAt = t.UpdatedAt
		}
	}
}

func (t *taskBuilder) comment() {
	c := board.PortableComment{ID: newID(t.r), By: anybody(t.r), Body: Prose(t.r, 1+t.r.IntN(2))}
	if t.r.IntN(2) == 0 {
		c.Body += commonSentence(t.r)
	}
	t.record(board.PortableEvent{By: c.By, Kind: board.EventCommented, Subject: c.ID})
	c.At = t.UpdatedAt
	t.Comments = append(t.Comments, c)
}

func (t *taskBuilder) ask() {
	owner := People[0]
	if t.r.IntN(2) == 0 {
		owner = pick(t.r, People[1:])
	}
	q := board.PortableQuestion{
		ID: newID(t.r), Attempt: 1, Kind: board.Approval, Prompt: "May I go ahead? " + Title(t.r), Details: Prose(t.r, 2),
		AskedBy: assistantOf(owner), Owner: owner, State: board.Unanswered,
	}
	t.record(board.PortableEvent{By: q.AskedBy, Kind: board.EventAsked, Subject: q.ID})
	q.AskedAt = t.UpdatedAt
	t.Questions, t.Status = []board.PortableQuestion{q}, board.InputRequired
}

func (t *taskBuilder) answer() {
	q := &t.Questions[0]
	t.record(board.PortableEvent{By: q.Owner, Kind: board.EventSettled, Subject: q.ID, After: string(board.Accepted)})
	q.State, q.AnsweredBy, q.EndedAt = board.Accepted, q.Owner, t.UpdatedAt
	t.record(board.PortableEvent{By: q.AskedBy, Kind: board.EventCollected, Subject: q.ID})
	q.CollectedAt, t.Status = t.UpdatedAt, board.Working
}

func (t *taskBuilder) end(status board.Status) {
	o := board.PortableOutcome{Status: status, By: anybody(t.r), ReadyAt: t.ReadyAt, Summary: Prose(t.r, 1)}
	t.record(board.PortableEvent{By: o.By, Kind: board.EventEnded, Before: string(board.Working), After: string(status), Note: o.Summary})
	o.At = t.UpdatedAt
	t.Status, t.Outcomes, t.Place = status, []board.PortableOutcome{o}, -t.Place // ended tasks come latest first
}
