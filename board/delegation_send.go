package board

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"docket/board/delegation"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/template"
)

// incoming is a message whose files have been checked.
type incoming struct {
	delegation.Send
	files map[int]Attachment // by the index of their part
	// answers is the id of the question that the sender had been sent when the message arrived, if there was one.
	answers string
}

// Delegate takes a message from an assistant. The first makes a task. A later one answers the question that the assistant has
// been sent, or else is a comment that reaches the task's holder. A repeat of a message's id, within 24 hours, does nothing new.
func (b *Board) Delegate(ctx context.Context, a Actor, s delegation.Send, parts delegation.Parts) (delegation.View, error) {
	in, err := b.receiveMessage(ctx, a, s)
	if err != nil {
		return delegation.View{}, err
	}
	return inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (delegation.View, error) {
		d, err := tx.takeMessageOnce(in)
		if err != nil {
			return delegation.View{}, err
		}
		if s.Callback != nil {
			if err := tx.trackDelegations(); err != nil { // the callback starts from the state after the message
				return delegation.View{}, err
			}
			if _, err := tx.setCallback(d, *s.Callback); err != nil {
				return delegation.View{}, err
			}
		}
		return tx.deliverChanged(d, parts)
	})
}

// deliverChanged is [tx.deliverDelegation] after a change in this transaction.
func (tx *tx) deliverChanged(d delegated, parts delegation.Parts) (delegation.View, error) {
	if err := tx.trackDelegations(); err != nil {
		return delegation.View{}, err
	}
	d, err := tx.delegated(d.TaskID)
	if err != nil {
		return delegation.View{}, err
	}
	return tx.deliverDelegation(d, parts)
}

// receiveMessage does what comes before the write. It looks for the sent question now, since a message that is ahead in the queue
// of writes may be sent the next question in its reply, and this one cannot be meant for that.
func (b *Board) receiveMessage(ctx context.Context, a Actor, s delegation.Send) (in incoming, err error) {
	in = incoming{Send: s, files: map[int]Attachment{}}
	in.answers, err = inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (string, error) {
		if err := cmp.Or(tx.Me.MustBeAbleToWrite(), s.Check()); err != nil || s.Task == "" {
			return "", err
		}
		d, err := tx.findDelegated(s.Task)
		if err != nil {
			return "", err
		}
		q, err := tx.oldestQuestion(d, tx.relayableQuery)
		if q == nil {
			return "", err
		}
		if err := tx.noteSendingQuestion(d, q.ID); err != nil {
			return "", err
		}
		if sent, err := delegation.WasSent(tx.Tx, d.TaskID, q.ID); !sent {
			return "", err
		}
		return q.ID, nil
	})
	if err != nil {
		return in, err
	}
	for i, p := range s.Message.Parts {
		if p.Kind == delegation.FilePart {
			in.files[i], err = describeFile(cmp.Or(p.Name, fmt.Sprintf("file-%d", i+1)), inMemory(p.Content))
			if err != nil {
				return in, err
			}
		}
	}
	return in, nil
}

func (tx *tx) takeMessageOnce(in incoming) (d delegated, err error) {
	r, err := findRequest(tx, in.Message.ID, in.Send)
	switch {
	case err != nil:
		return d, err
	case r.seen():
		return tx.findDelegated(r.task.publicID)
	case in.Task == "":
		d, err = tx.startDelegation(in)
	default:
		d, err = tx.continueDelegation(in)
	}
	if err != nil {
		return d, err
	}
	return d, tx.saveRequest(r, d.task, "")
}

func (tx *tx) startDelegation(in incoming) (d delegated, err error) {
	start, rest, err := in.Message.Start()
	if err != nil {
		return d, err
	}
	n := NewTask{Project: in.Project, Template: start.Template}
	for _, name := range slices.Sorted(maps.Keys(start.Inputs)) {
		n.Inputs = append(n.Inputs, template.Input{Name: name, Value: textutil.Join(start.Inputs[name].Texts())})
	}
	if n.Template == "" {
		sender, err := tx.NameOf(tx.Me.ID)
		if err != nil {
			return d, err
		}
		n.Title, n.Description = cmp.Or(rest.Title(), "A task from "+sender), rest.Body()
	}
	t, err := tx.createTask(n)
	if err != nil {
		return d, err
	}
	d = delegated{task: t, Row: delegation.Row{
		TaskID: t.id, SenderID: tx.Me.ID, ContextID: cmp.Or(in.ContextID, textutil.NewID()), State: delegation.Submitted, ChangedAt: tx.Now,
	}}
	if err := d.Insert(tx.Tx, t.project.ID); err != nil {
		return d, err
	}
	if n.Template != "" && rest.HasWords() { // the description is the template's
		if err := tx.tellWorkers(t, rest.Body()); err != nil {
			return d, err
		}
	}
	return d, tx.storeMessage(t, in)
}

func (tx *tx) continueDelegation(in incoming) (delegated, error) {
	d, err := tx.findDelegated(in.Task)
	if err != nil {
		return d, err
	}
	if in.ContextID != "" && in.ContextID != d.ContextID {
		return d, Invalid.Errorf("%s is in the context %s. Give that contextId, or none.", d.task.key(), textutil.Quote(d.ContextID))
	}
	if err := d.mustBeOpen("Leave out taskId to start another task."); err != nil {
		return d, err
	}
	if err := tx.storeMessage(d.task, in); err != nil {
		return d, err
	}
	q, err := tx.oldestQuestion(d, tx.relayableQuery)
	if err != nil {
		return d, err
	}
	isAnswer := q != nil && q.ID == in.answers && in.Message.HasWords()
	if named, found := in.Message.NamedAnswer(); found && (!isAnswer || named.Question != q.ID) {
		return d, Conflict.Errorf("The question %s is not one that you were sent and can still answer. Get the task to see how it stands.", named.Question)
	}
	if isAnswer {
		return d, tx.answerByMessage(*q, in.Message)
	}
	return d, tx.tellWorkers(d.task, in.Message.Body())
}

func (tx *tx) answerByMessage(sent delegation.Question, m delegation.Message) error {
	q, t, err := tx.findQuestion(sent.ID)
	if err != nil {
		return err
	}
	a, err := m.AnswerTo(sent)
	if err == nil {
		err = tx.answer(q, t, NewAnswer{Question: sent.ID, Decline: a.Decline, Note: a.Note, Value: a.Value, Values: a.Values})
	}
	if err != nil && ErrorOf(err).Code == Invalid {
		e := *ErrorOf(err)
		e.Message = "Question " + sent.ID + " is still open. " + e.Message
		return &e
	}
	return err
}

// How much one message may add to a group's steps in all: bytes of text, bytes of files, and copies of files and links.
const (
	maxPassedOn       = 1 << 20
	maxFilesPassedOn  = 100 << 20
	maxCopiesPassedOn = 2000
)

// sendersSteps returns the open steps that the sender started with a task, and one more than the limit if there are too many. Their
// briefs leave out their parent's comments, files and links, so each gets a copy.
func (tx *tx) sendersSteps(t *task) ([]*task, error) {
	return tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1 AND t.id <> $1
		AND t.created_by = $2 AND NOT t.is_group AND NOT t.question_only AND t.status`+isOpen+` ORDER BY t.id LIMIT $3`,
		t.id, tx.Me.ID, maxSubtasksAtOnce+1)
}

// tellWorkers is [tx.tellHolder] for a task and for its [tx.sendersSteps].
func (tx *tx) tellWorkers(t *task, body string) error {
	steps, err := tx.sendersSteps(t)
	if err != nil {
		return err
	}
	if len(steps) > maxSubtasksAtOnce || len(steps)*len(body) > maxPassedOn {
		return TooLarge.Errorf("A message is copied to each open step of %s: at most %d steps, and 1 MiB in all.", t.key(), maxSubtasksAtOnce)
	}
	original, err := tx.tellHolder(t, body)
	if err != nil {
		return err
	}
	return sliceutil.ForEach(steps, func(step *task) error {
		id, err := tx.tellHolder(step, body)
		if err != nil {
			return err
		}
		// A deletion then finds it even if the step has been given another parent.
		return tx.Exec(`UPDATE comments SET copy_of = $2 WHERE public_id = $1`, id, original)
	})
}

// tellHolder adds the sender's comment, as a message to the task's present or latest holder. Between claims, that takes it to the
// next holder and to a reviewer. A task that nobody has claimed yet has it in its brief. It returns the comment's id.
func (tx *tx) tellHolder(t *task, body string) (string, error) {
	c, err := tx.addComment(t, body, "")
	if err != nil {
		return "", err
	}
	return c.ID, tx.Exec(`INSERT INTO messages (comment_id, assistant_id, task_id)
		SELECT c.id, k.assistant_id, c.task_id FROM comments c JOIN claims k ON k.task_id = c.task_id WHERE c.public_id = $1
		ORDER BY k.ending <> '', k.created_at DESC LIMIT 1`, c.ID)
}

// storeMessage gives a task and its steps a message's files and links, and adds the message to its history.
func (tx *tx) storeMessage(t *task, in incoming) error {
	stored := delegation.Message{ID: in.Message.ID, Parts: slices.Clone(in.Message.Parts)}
	var links []string
	for i, p := range in.Message.Parts {
		if p.Kind == delegation.LinkPart {
			if err := tx.mustNotBeUnderReview(t); err != nil { // the reviewer would take it for part of the work
				return err
			}
			links = append(links, p.Link)
		}
		f, isFile := in.files[i]
		if !isFile {
			continue
		}
		if err := tx.mayAttach(t); err != nil {
			return err
		}
		if err := tx.mayUseName(t, f.Name, false); err != nil {
			return err
		}
		f, err := tx.attach(t, f, inMemory(p.Content))
		if err != nil {
			return err
		}
		stored.Parts[i].Content, stored.Parts[i].Attachment = nil, f.ID
	}
	if err := tx.changeLinks(t, links, nil); err != nil {
		return err
	}
	if err := tx.copyToSteps(t, in, links); err != nil {
		return err
	}
	return delegation.AddMessage(tx.Tx, t.id, stored)
}

// copyToSteps gives a message's files and links to each of [tx.sendersSteps]. It passes over a step that is under review, whose
// reviewer would take them for part of the work.
func (tx *tx) copyToSteps(t *task, in incoming, links []string) error {
	if len(in.files)+len(links) == 0 {
		return nil
	}
	steps, err := tx.sendersSteps(t)
	if err != nil {
		return err
	}
	var size int64
	for _, f := range in.files {
		size += f.Size
	}
	if len(steps) > maxSubtasksAtOnce || int64(len(steps))*size > maxFilesPassedOn || len(steps)*(len(in.files)+len(links)) > maxCopiesPassedOn {
		return TooLarge.Errorf("Files and links are copied to each of the %d open steps: at most %d copies, and %d MiB in all. Send fewer, or give large files by url.",
			len(steps), maxCopiesPassedOn, maxFilesPassedOn>>20)
	}
	return sliceutil.ForEach(steps, func(step *task) error {
		if review, err := tx.openReview(step); err != nil || review != nil {
			return err
		}
		for _, i := range slices.Sorted(maps.Keys(in.files)) {
			if err := tx.mayUseName(step, in.files[i].Name, false); err != nil {
				return err
			}
			if _, err := tx.attach(step, in.files[i], inMemory(in.Message.Parts[i].Content)); err != nil {
				return err
			}
		}
		return tx.changeLinks(step, links, nil)
	})
}
