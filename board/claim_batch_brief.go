package board

import (
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// BatchClaim is one claim of a [Batch], with a short form of its task's brief.
type BatchClaim struct {
	ClaimID                 string
	Key, Title, Description string
	Parent                  BatchParent
	Retries                 int
	ResultSchema            string
	// LastFailure is the summary of the previous attempt, if that failed.
	LastFailure string
	// Omitted names the parts of the whole brief that the task has and this leaves out.
	Omitted         []BriefPart
	CancelRequested bool
	// Ended is set when a repeated request finds that the claim is over. Only the id, key and title are then given.
	Ended bool
}

// BatchParent is the parent of a claimed task. It is zero if there is none.
type BatchParent struct{ Key, Title, Description string }

// BriefPart names a part of a task's brief, as replies do.
type BriefPart string

// omittedParts lists what a [BatchClaim] leaves out, each with the SQL condition that the task t has it. $2 is the caller.
var omittedParts = []struct {
	part BriefPart
	has  string
}{
	// A claim inherits the messages that earlier holders have not seen.
	{"messages", `EXISTS (SELECT 1 FROM messages m WHERE m.task_id = t.id AND m.seen_at IS NULL
		AND (m.assistant_id = $2 OR EXISTS (SELECT 1 FROM claims c WHERE c.task_id = t.id AND c.assistant_id = m.assistant_id)
			AND NOT EXISTS (SELECT 1 FROM messages mine WHERE mine.comment_id = m.comment_id AND mine.assistant_id = $2)))`},
	{"comments", `EXISTS (SELECT 1 FROM comments WHERE task_id = t.id)`},
	{"questions", `EXISTS (SELECT 1 FROM questions WHERE task_id = t.id)`},
	{"blocked_by", `EXISTS (SELECT 1 FROM blockers WHERE task_id = t.id)`},
	{"subtasks", `EXISTS (SELECT 1 FROM tasks WHERE parent_id = t.id)`},
	{"checklist", `EXISTS (SELECT 1 FROM checklist_items WHERE task_id = t.id)`},
	{"attachments", `EXISTS (SELECT 1 FROM attachments WHERE task_id = t.id)`},
	{"links", `EXISTS (SELECT 1 FROM task_links WHERE task_id = t.id)`},
	{"source_fields", `EXISTS (SELECT 1 FROM source_fields WHERE task_id = t.id)`},
	// LastFailure says all there is of a single failure without a result.
	{"earlier_attempts", `t.attempt > 2 OR EXISTS (SELECT 1 FROM outcomes WHERE task_id = t.id AND (status <> 'failed' OR summary = '' OR result <> ''))`},
}

// showBatchClaims builds the short briefs of open tasks, without their claims' ids. It changes nothing.
func (tx *tx) showBatchClaims(tasks []*task) ([]BatchClaim, error) {
	shown, err := tx.batchTexts(tasks)
	if err != nil {
		return nil, err
	}
	parents := map[store.RowID]BatchParent{0: {}}
	return sliceutil.Map(tasks, func(t *task) (c BatchClaim, err error) {
		if _, loaded := parents[t.parentID]; !loaded {
			parents[t.parentID], err = tx.batchParent(t.parentID)
			if err != nil {
				return c, err
			}
		}
		c = shown[t.id]
		c.Key, c.Title, c.Parent, c.CancelRequested = t.key(), t.title, parents[t.parentID], t.cancelRequested
		c.Retries, err = tx.retriesOf(t)
		if err != nil {
			return c, err
		}
		c.ResultSchema, err = tx.resultSchemaOf(t)
		return c, err
	})
}

// batchTexts reads each task's description, last failure and omitted parts, in one query for all of them.
func (tx *tx) batchTexts(tasks []*task) (map[store.RowID]BatchClaim, error) {
	var ids []store.RowID
	for _, t := range tasks {
		ids = append(ids, t.id)
	}
	const texts = `t.id, COALESCE((SELECT body FROM descriptions WHERE task_id = t.id), ''),
		COALESCE((SELECT summary FROM outcomes WHERE task_id = t.id AND attempt = t.attempt - 1 AND status = 'failed'), '')`
	columns := []string{texts}
	for _, p := range omittedParts {
		columns = append(columns, p.has)
	}
	set, shown := sqldb.SetOf(tx.SQL, ids), map[store.RowID]BatchClaim{}
	return shown, tx.Rows(func(r sqldb.Row) error {
		var id store.RowID
		var c BatchClaim
		has, dest := make([]bool, len(omittedParts)), []any{&id, &c.Description, &c.LastFailure}
		for i := range has {
			dest = append(dest, &has[i])
		}
		err := r.Scan(dest...)
		for i, p := range omittedParts {
			if has[i] {
				c.Omitted = append(c.Omitted, p.part)
			}
		}
		shown[id] = c
		return err
	}, `SELECT `+textutil.Join(columns)+` FROM `+set.From+` CROSS JOIN tasks t WHERE t.id = s.value`, set.Arg, tx.Me.ID)
}

func (tx *tx) batchParent(id store.RowID) (BatchParent, error) {
	parent, err := tx.task(id)
	if err != nil {
		return BatchParent{}, err
	}
	description, err := tx.description(id)
	return BatchParent{parent.key(), parent.title, description}, err
}
