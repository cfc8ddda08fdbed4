package delegation

import (
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// erasedWords stands in a task's history where a deleted message's words were.
const erasedWords = "(Deleted)"

// Sent is a stored message from a task's sender.
type Sent struct {
	TaskID store.RowID

	id      store.RowID
	message Message
}

// FindSent returns the messages that a comment with this author and text could have been made from. They were sent to its task,
// or to an ancestor.
func FindSent(tx *store.Tx, taskID, author store.RowID, body string) (found []Sent, _ error) {
	err := tx.Rows(func(r sqldb.Row) error {
		var s Sent
		if err := r.Scan(&s.id, &s.TaskID, store.JSON(&s.message)); err != nil {
			return err
		}
		// A message that starts a template becomes a comment without the part that names the template.
		start, rest, err := s.message.Start()
		if s.message.Body() == body || err == nil && start.Template != "" && rest.Body() == body {
			found = append(found, s)
		}
		return nil
	}, `SELECT m.id, m.task_id, m.message FROM lineage l JOIN delegations d ON d.task_id = l.ancestor_id
		JOIN delegation_messages m ON m.task_id = d.task_id WHERE l.task_id = $1 AND d.sender_id = $2 AND m.question_id IS NULL`, taskID, author)
	return found, err
}

// EraseWords removes the message's text and data. Its files and links stay, as they do on the task.
func (s Sent) EraseWords(tx *store.Tx) error {
	m := s.message
	m.Parts = slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return p.Kind == TextPart || p.Kind == DataPart })
	m.Parts = slices.Insert(m.Parts, 0, Part{Kind: TextPart, Text: erasedWords})
	return tx.Exec(`UPDATE delegation_messages SET message = $2 WHERE id = $1`, s.id, store.JSON(&m))
}
