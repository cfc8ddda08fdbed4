package record

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"docket/board"
)

type textKind string

const (
	ofTask     textKind = "t"
	ofComment  textKind = "m"
	ofQuestion textKind = "q"
)

// textRef names a long text, such as a description, and an offset in it. Encoded as a cursor, it lets a caller read the text in pieces.
type textRef struct {
	kind       textKind
	id         string // of the comment, question, blocker or attempt
	field      string
	offset     int
	sum        uint32 // of the whole text, since a description can change between two pieces
	listCursor string // the cursor of the list that the text interrupts
}

const cursorSeparator = "~"

func (s textRef) cursor() string {
	return strings.Join([]string{string(s.kind), s.id, s.field, fmt.Sprint(s.offset), fmt.Sprint(s.sum), s.listCursor}, cursorSeparator)
}

var errCursor = &board.Error{Code: board.Invalid, Message: "That cursor is not from this task. Give it back unchanged, or leave it out."}

func parseTextRef(cursor string) (textRef, error) {
	p := strings.SplitN(cursor, cursorSeparator, 6)
	if len(p) != 6 {
		return textRef{}, errCursor
	}
	offset, badOffset := strconv.ParseUint(p[3], 10, 31)
	sum, badSum := strconv.ParseUint(p[4], 10, 32)
	if badOffset != nil || badSum != nil {
		return textRef{}, errCursor
	}
	return textRef{textKind(p[0]), p[1], p[2], int(offset), uint32(sum), p[5]}, nil
}

// cut returns the [Cut] that tells a caller how to read the text from its start.
func (s textRef) cut(task string) Cut {
	switch part := Part(s.field); {
	case s.kind == ofComment:
		return Cut{What: "comment " + s.id, Task: task, Part: partComments, Cursor: s.cursor()}
	case s.kind == ofQuestion:
		return Cut{What: s.field + " of question " + s.id, Task: task, Part: Questions, Cursor: s.cursor()}
	case part == partDescription, part == partResult:
		return Cut{What: s.field, Task: task, Part: part}
	default:
		return Cut{What: strings.TrimSpace(s.field + " " + s.id), Task: task, Cursor: s.cursor()}
	}
}

// piece is as much of the text from s on as fits in size bytes of JSON, with the cursor that follows it.
func (s textRef) piece(text string, size int) (piece, next string, err error) {
	sum := crc32.ChecksumIEEE([]byte(text))
	if s.offset > len(text) || s.offset > 0 && s.sum != sum {
		return "", "", &board.Error{Code: board.Conflict, Message: "The text has changed since that cursor. Read it again from the start."}
	}
	piece = prefixAsJSON(text[s.offset:], size)
	if s.offset, s.sum = s.offset+len(piece), sum; s.offset == len(text) {
		return piece, s.listCursor, nil
	}
	return piece, s.cursor(), nil
}

// prefixAsJSON returns a start of text that takes at most size bytes once it is encoded as JSON.
func prefixAsJSON(text string, size int) string {
	text = prefix(text, size)
	for len(encode(text)) > size {
		text = prefix(text, len(text)*7/8)
	}
	return text
}

func taskText(t board.Task, field, id string) (string, bool) {
	outcome := cmp.Or(t.Outcome, &board.Outcome{})
	switch field {
	case "title":
		return t.Title, true
	case "description":
		return t.Description, true
	case "status_message":
		return t.StatusMessage, true
	case "cancel_reason":
		return t.CancelReason, true
	case "summary":
		return outcome.Summary, true
	case "result":
		return outcome.Result, true
	case "result_schema":
		return t.ResultSchema, true
	case "parent_title":
		return t.ParentTitle, true
	case "parent_description":
		return t.ParentDescription, true
	case "labels":
		return string(encode(t.Labels)), true
	case "links":
		return string(encode(t.Links)), true
	case "source_fields":
		return string(encode(t.SourceFields)), true
	case "blocker_result":
		for _, b := range t.BlockedBy {
			if b.Key == id {
				return b.Result, true
			}
		}
	case "attempt_result":
		for _, o := range t.Earlier {
			if strconv.Itoa(o.Attempt) == id {
				return o.Result, true
			}
		}
	}
	return "", false
}

func questionText(q board.Question, field string) (string, bool) {
	answer := cmp.Or(q.Answer, &board.Answer{})
	switch field {
	case "prompt":
		return q.Prompt, true
	case "details":
		return q.Details, true
	case "reason":
		return q.Reason, true
	case "exact_action":
		return q.ExactAction, true
	case "to":
		return string(encode(Names(q.To))), true
	case "options":
		return string(encode(q.Options)), true
	case "fields":
		return string(encode(q.Fields)), true
	case "answer.note":
		return answer.Note, true
	case "answer.value":
		return answer.Value, true
	case "answer.values":
		return string(encode(answer.Values)), true
	case "answer.exact_action":
		return answer.ExactAction, true
	}
	return "", false
}
