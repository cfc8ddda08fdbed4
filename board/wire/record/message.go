package record

import (
	"encoding/json"
	"fmt"
	"slices"

	"docket/board"
)

const (
	// messageRoom is how many bytes of a tool's reply its messages may take. They get it before anything else does.
	messageRoom = MaxReply / 2
	// listedRoom is messageRoom for get_board, which has much else to say.
	listedRoom = 3000
	// messageStart is how many bytes a reply shows of a message that it has no room for.
	messageStart = 1000
)

// messageField names a comment's body in the cursor of a message that was cut. Reading that to its end collects the message.
const messageField = "message"

// Mail is the messages that go in one reply. They are chosen before the rest of the reply is fitted, so that what the reply
// carries is known whatever else it cuts. The zero Mail adds nothing.
type Mail struct {
	// Carried holds the versions to give to [board.Board.CollectMessages] once the reply is ready to be sent.
	Carried []string

	messages []*Comment
	next     string
	cuts     []Cut
}

// WholeMail holds all of the messages, for a reply that has no limit on its size.
func WholeMail(messages []board.Message) Mail { return mailWithin(noLimit, merge(messages)) }

// FitWithMessages is [Fit] with messages at the top of the reply, and also returns the ids of those that it carries. They give
// way only to what no reply may leave out, such as the 100 tasks of a wait.
func FitWithMessages(site string, messages []board.Message, build func(*Maker) Reply) (text json.RawMessage, carried []string) {
	messages = merge(messages)
	for _, room := range []int{messageRoom, listedRoom} {
		mail := mailWithin(room, messages)
		if text := tryFit(site, func(m *Maker) Reply { return m.WithMail(build(m), mail) }); text != nil {
			return text, mail.Carried
		}
	}
	return Fit(site, build), nil
}

// ListedMail chooses the messages for the overview, which collects nothing. If not all fit, it keeps the newest.
func (m *Maker) ListedMail(messages []board.Message) Mail {
	if len(messages) == 0 {
		return Mail{}
	}
	room := listedRoom
	if m.unlimited {
		room = noLimit
	}
	newest := slices.Clone(messages)
	slices.Reverse(newest)
	mail := mailWithin(room, newest)
	slices.Reverse(mail.messages)
	mail.Carried, mail.next = nil, announce(newest[0])+" It stays here until you read its task."
	return mail
}

// merge sorts messages oldest first, and drops the repeats that come of a call which both waits and reads its task. A message
// is collectable if either step found it so.
func merge(messages []board.Message) (all []board.Message) {
	for _, m := range messages {
		if i := slices.IndexFunc(all, func(other board.Message) bool { return other.ID == m.ID }); i >= 0 {
			all[i].Collectable = all[i].Collectable || m.Collectable
		} else {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b board.Message) int { return a.At.Compare(b.At) })
	return all
}

// mailWithin takes whole messages while they fit in room bytes, and then the start of one more.
func mailWithin(room int, messages []board.Message) (mail Mail) {
	if len(messages) == 0 {
		return mail
	}
	mail.next = announce(messages[0])
	if !messages[0].Collectable {
		mail.next += " It is repeated until a call claims that task or gives its claim_id. If another copy of you works on the task, leave it to that one."
	}
	for i, m := range messages {
		r := &Comment{ID: m.ID, Task: m.Task, By: Author(m.By), At: stamp(m.At), Body: m.Body, EditedAt: stamp(m.EditedAt)}
		mail.messages = append(mail.messages, r)
		room -= len(encode(r))
		if room >= 0 || len(encode(m.Body)) <= messageStart {
			if m.Collectable {
				mail.Carried = append(mail.Carried, m.Version())
			}
		} else {
			r.Body = prefixAsJSON(m.Body, messageStart) + CutMark
			whole := textRef{kind: ofComment, id: m.ID, field: messageField}
			mail.cuts = append(mail.cuts, Cut{What: "message " + m.ID + ", which stays unseen until you read all of it", Task: m.Task, Cursor: whole.cursor()})
		}
		if room < 0 {
			if rest := messages[i+1:]; len(rest) > 0 {
				mail.cuts = append(mail.cuts, Cut{What: "more messages", Task: rest[0].Task})
			}
			break
		}
	}
	return mail
}

func announce(m board.Message) string {
	if !m.EditedAt.IsZero() {
		return fmt.Sprintf("%s edited a message to you about %s. Read `messages`, and go by its new text.", Author(m.By), m.Task)
	}
	return fmt.Sprintf("%s sent you a message about %s. Read `messages`, and take it into account before you go on.", Author(m.By), m.Task)
}

// WithMail puts messages at the top of a reply.
func (m *Maker) WithMail(r Reply, mail Mail) Reply {
	for _, c := range mail.cuts {
		m.leaveOut(c)
	}
	rest := r.Next
	r.Next, r.Messages = mail.next, mail.messages
	r.addNext(rest)
	return r
}

// size is about how many bytes the mail adds to a reply.
func (mail Mail) size() int {
	if len(mail.messages) == 0 {
		return 0
	}
	return len(encode(Reply{Next: mail.next, Messages: mail.messages, Cut: mail.cuts}))
}
