package record

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"docket/board"
)

// Part is a part of a task that can be read by itself, in pages.
type Part string

// Questions is the one part that carries answers.
const Questions Part = "questions"

const (
	partDescription Part = "description"
	partResult      Part = "result"
	partComments    Part = "comments"
	partSubtasks    Part = "subtasks"
	partResults     Part = "results"
	partHistory     Part = "history"
	partChecklist   Part = "checklist"
	partBlockers    Part = "blockers"
	partAttachments Part = "attachments"
)

// Values lists every part, for schemas.
func (Part) Values() []string {
	parts := []Part{
		partDescription, partResult, partComments, Questions, partSubtasks, partResults, partHistory, partChecklist, partBlockers, partAttachments,
	}
	return Each(parts, func(p Part) string { return string(p) })
}

// pieceSize is how many bytes of a long text go in one reply. It leaves room for the reply's other fields.
const pieceSize = MaxReply - 2000

// PartReader reads the parts of one task.
type PartReader struct {
	Board *board.Board
	Actor board.Actor
	Site  string
	Task  board.Task

	mail Mail
}

// Read returns one page of a part, and the ids of the messages that it carries. The cursor of a long text needs no part.
func (p PartReader) Read(ctx context.Context, part Part, cursor string) (page json.RawMessage, carried []string, err error) {
	if s, err := parseTextRef(cursor); err == nil && s.kind == ofComment && s.field == messageField {
		return p.message(ctx, s)
	}
	p.mail = mailWithin(messageRoom, p.Task.Messages)
	page, err = p.read(ctx, part, cursor)
	if err != nil {
		return nil, nil, err
	}
	return page, p.mail.Carried, nil
}

// message returns a piece of a message that a reply cut. The last piece carries the message. It does so for any copy of the
// assistant, since get_task takes no claim, and the holder would otherwise have no way to see it.
func (p PartReader) message(ctx context.Context, s textRef) (page json.RawMessage, carried []string, err error) {
	// Its version is read first, so that an edit in between leaves it unseen.
	c, err := p.Board.Comment(ctx, p.Actor, s.id)
	if err != nil {
		return nil, nil, err
	}
	r, err := p.pieceOf(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	if r.NextCursor == s.listCursor {
		carried = []string{c.Version()}
	}
	return encode(r), carried, nil
}

func (p PartReader) read(ctx context.Context, part Part, cursor string) (json.RawMessage, error) {
	if strings.Contains(cursor, cursorSeparator) {
		s, err := parseTextRef(cursor)
		if err != nil {
			return nil, err
		}
		return p.text(ctx, s)
	}
	key, paging := p.Task.Key, board.Paging{Limit: 100, Cursor: cursor}
	switch part {
	case partComments:
		return p.comments(ctx, paging)
	case Questions:
		page, err := p.Board.Questions(ctx, p.Actor, key, paging)
		return partPage(p, page, err, func(m *Maker, t *Task, items []board.Question) {
			t.Questions = Each(items, func(q board.Question) *Question { return m.question(q, m.keepMain) })
		})
	case partHistory:
		page, err := p.Board.History(ctx, p.Actor, key, paging)
		return partPage(p, page, err, func(m *Maker, t *Task, items []board.Event) { t.History = Each(items, m.Event) })
	case partSubtasks, partResults:
		page, err := p.Board.ListTasks(ctx, p.Actor, board.TaskFilter{Parent: key, IncludeResults: true, Paging: paging})
		return partPage(p, page, err, func(m *Maker, t *Task, items []board.Card) {
			t.Subtasks = Each(items, func(c board.Card) Relative {
				s := p.subtaskOf(c)
				if part == partResults {
					s.Title = "" // in a batch the titles are most of the size
				}
				return m.subtask(s)
			})
		})
	case partBlockers:
		page, err := pageFrom(p.Task.BlockedBy, cursor)
		return partPage(p, page, err, func(m *Maker, t *Task, items []board.Blocker) { t.BlockedBy = m.blockers(key, items) })
	case partAttachments:
		page, err := pageFrom(filesOf(p.Task), cursor)
		return partPage(p, page, err, func(m *Maker, t *Task, items []board.Attachment) { t.Attachments = Each(items, m.Attachment) })
	case partChecklist:
		page, err := pageFrom(p.Task.Checklist, cursor)
		return partPage(p, page, err, func(_ *Maker, t *Task, items []board.ChecklistItem) {
			t.Checklist = items
		})
	}
	if cursor != "" {
		return nil, &board.Error{Code: board.Invalid, Message: "That cursor needs the part that it came from."}
	}
	return p.text(ctx, textRef{kind: ofTask, field: string(part)})
}

// head returns the few fields of the task that every page repeats.
func (p PartReader) head() *Task {
	return &Task{Key: p.Task.Key, Status: p.Task.Status, Version: p.Task.Version, CancelRequested: p.Task.CancelRequested}
}

func (p PartReader) subtaskOf(c board.Card) board.Subtask {
	s := board.Subtask{Key: c.Key, Ref: c.Ref, Title: c.Title, Status: c.Status, Blocked: c.Blocked}
	if c.Outcome != nil {
		s.Summary, s.Result = c.Outcome.Summary, c.Outcome.Result
	}
	if i := slices.IndexFunc(p.Task.Subtasks, func(s board.Subtask) bool { return s.Key == c.Key }); i >= 0 {
		s.Attachments = p.Task.Subtasks[i].Attachments
	}
	return s
}

// comments returns a page of comments. One that is too long for a page is given in pieces, and then the list goes on.
func (p PartReader) comments(ctx context.Context, paging board.Paging) (json.RawMessage, error) {
	page, err := p.Board.Comments(ctx, p.Actor, p.Task.Key, paging)
	if len(page.Items) > 0 && len(encode(page.Items[0].Body)) > pieceSize-p.mail.size() {
		return p.text(ctx, textRef{kind: ofComment, id: page.Items[0].ID, field: "body", listCursor: cursorAfter(page, 1)})
	}
	return partPage(p, page, err, func(m *Maker, t *Task, items []board.Comment) { t.Comments = Each(items, m.Comment) })
}

func partPage[T any](p PartReader, page board.Page[T], err error, fill func(*Maker, *Task, []T)) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	return FitPage(p.Site, page, func(m *Maker, items []T) Reply {
		t := p.head()
		fill(m, t, items)
		return m.WithMail(Reply{Task: t}, p.mail)
	}), nil
}

// pageFrom pages a list that came whole with the task.
func pageFrom[T any](items []T, cursor string) (page board.Page[T], err error) {
	var from uint64
	if cursor != "" {
		if from, err = strconv.ParseUint(cursor, 10, 31); err != nil {
			return page, errCursor
		}
	}
	end := min(len(items), int(from)+limitSteps[0].list)
	for i := int(from); i < end; i++ {
		page.Items, page.Cursors = append(page.Items, items[i]), append(page.Cursors, strconv.Itoa(i+1))
	}
	if end < len(items) {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}

func (p PartReader) text(ctx context.Context, s textRef) (json.RawMessage, error) {
	r, err := p.pieceOf(ctx, s)
	if err != nil {
		return nil, err
	}
	return encode(r), nil
}

// pieceOf builds the reply that holds the piece of a long text which s names.
func (p PartReader) pieceOf(ctx context.Context, s textRef) (Reply, error) {
	r := Reply{Next: p.mail.next, Messages: p.mail.messages, Task: p.head(), Cut: p.mail.cuts}
	text, into, err := p.find(ctx, s, &r)
	if err != nil {
		return r, err
	}
	if *into, r.NextCursor, err = s.piece(text, pieceSize-p.mail.size()); err != nil {
		return r, err
	}
	if r.NextCursor != s.listCursor {
		r.addNext("This is only a piece of the " + s.field + ". Read on with next_cursor before you use it.")
	}
	return r, nil
}

// find returns the text that s names, and the field of r in which a piece of it belongs.
func (p PartReader) find(ctx context.Context, s textRef, r *Reply) (text string, into *string, err error) {
	var found bool
	into = &r.Text
	switch s.kind {
	case ofTask:
		text, found = taskText(p.Task, s.field, s.id)
		switch Part(s.field) {
		case partDescription:
			into = &r.Task.Description
		case partResult:
			into = &r.Task.Result
		}
	case ofQuestion:
		var q board.Question
		q, err = p.Board.Question(ctx, p.Actor, s.id)
		text, found = questionText(q, s.field)
		found = found && q.Task == p.Task.Key
	case ofComment:
		var c board.Comment
		c, err = p.Board.Comment(ctx, p.Actor, s.id)
		r.Task.Comments = []*Comment{{ID: c.ID, Task: c.Task, By: Author(c.By), At: stamp(c.At), EditedAt: stamp(c.EditedAt)}}
		text, into, found = c.Body, &r.Task.Comments[0].Body, (s.field == "body" || s.field == messageField) && c.Task == p.Task.Key
	}
	if err == nil && (!found || len(s.listCursor) > 100) {
		err = errCursor
	}
	return text, into, err
}
