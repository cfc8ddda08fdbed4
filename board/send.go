package board

import (
	"context"
	"math"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// The values of a [PropSent] event. No event names the other task or its project, since events go to webhooks and exports, and to
// readers who may not know of that project. The link is in the table sent_tasks, and is shown to whoever sees both ends.
const (
	SentAway = "away"
	SentHere = "here"
)

const maxSentComments = 5000

// SendTree sends a task with its subtasks to another project, and returns the copy. Open tasks arrive in the backlog, and ended ones
// as they ended. The original is cancelled, if it is open, and archived. Only people can, and under a policy only admins.
func (b *Board) SendTree(ctx context.Context, a Actor, ref, project string) (Task, error) {
	return inTxResult(ctx, b, a, store.Write, func(tx *tx) (Task, error) {
		t, err := tx.findTask(ref)
		if err != nil {
			return Task{}, err
		}
		if err := tx.Me.MustBePerson("send a task to another project"); err != nil {
			return Task{}, err
		}
		if err := refusal.CheckPresent("project", project); err != nil {
			return Task{}, err
		}
		to, err := tx.findProject(project)
		if err != nil {
			return Task{}, err
		}
		made, err := tx.send(t, to)
		if err != nil {
			return Task{}, err
		}
		return tx.showTask(made)
	})
}

func (tx *tx) send(top *task, to *project) (*task, error) {
	tree, err := tx.readTree(top, math.MaxInt)
	if err != nil {
		return nil, err
	}
	if err := tx.maySend(tree.tasks, to); err != nil {
		return nil, err
	}
	made, err := tx.copyTree(top, tree, to)
	if err != nil {
		return nil, err
	}
	for i, original := range tree.tasks {
		if err := tx.linkToCopy(original, made[i]); err != nil {
			return nil, err
		}
	}
	if err := tx.cancel(top, "Sent to another project."); err != nil {
		return nil, err
	}
	if err := tx.archive(top, true); err != nil {
		return nil, err
	}
	return made[0], nil
}

// maySend checks the tasks of a tree, of which the first is the top.
func (tx *tx) maySend(tasks []*task, to *project) error {
	top := tasks[0]
	if to == top.project {
		return Invalid.Errorf("%s is in %s already. Choose another project.", top.key(), to.Key)
	}
	if top.project.Policy.IsSet() {
		if err := tx.Me.MustBeAdmin("send a task out of a project that has a policy"); err != nil {
			return err
		}
	}
	// Completed work would arrive without the review that the other project's policy asks for.
	if to.Policy.IsSet() && slices.ContainsFunc(tasks, func(t *task) bool { return t.status == Completed && (t.needsReview || to.NeedsReview) }) {
		if err := tx.Me.MustBeAdmin("send completed work past the review of a project that has a policy"); err != nil {
			return err
		}
	}
	sent, err := tx.isSentAway(top)
	if err != nil {
		return err
	}
	if sent {
		return Conflict.Errorf("%s has already been sent to another project. To send it again, put it back on the board first.", top.key())
	}
	err = sliceutil.ForEach(tasks, func(t *task) error {
		if t.claim != nil {
			return Conflict.Errorf("An assistant is working on %s. Wait until it has finished, or take it back first.", t.key())
		}
		return tx.mustNotBeUnderReview(t)
	})
	if err != nil {
		return err
	}
	return tx.mustBeSmallEnoughToSend(top)
}

func (tx *tx) mustBeSmallEnoughToSend(top *task) error {
	var comments int
	var bytes int64
	err := tx.Row(`SELECT (SELECT count(*) FROM lineage l CROSS JOIN comments c WHERE l.ancestor_id = $1 AND c.task_id = l.task_id),
		(SELECT CAST(COALESCE(sum(f.size), 0) AS BIGINT) FROM lineage l CROSS JOIN attachments f
			WHERE l.ancestor_id = $1 AND f.task_id = l.task_id AND NOT f.removed AND NOT f.replaced)`, top.id).Scan(&comments, &bytes)
	if err != nil {
		return err
	}
	if bytes > maxAttachedBytes {
		return TooLarge.Errorf("%s and its subtasks have more than %d MiB of files, which is the most that can be sent. Remove some first.",
			top.key(), maxAttachedBytes>>20)
	}
	return refusal.CheckCount("comments to send", comments, maxSentComments)
}

// isSentAway reports whether a task was sent, and has not been put back since.
func (tx *tx) isSentAway(t *task) (bool, error) {
	if !t.archived {
		return false, nil
	}
	return tx.Exists(`SELECT 1 FROM sent_tasks WHERE original_id = $1`, t.id)
}

// linkToCopy links the two, unless the original is a step that went elsewhere earlier, and so must still lead there.
func (tx *tx) linkToCopy(original, made *task) error {
	if sent, err := tx.isSentAway(original); sent || err != nil {
		return err
	}
	if err := tx.Exec(`INSERT INTO sent_tasks (copy_id, original_id) VALUES ($1, $2)`, made.id, original.id); err != nil {
		return err
	}
	if err := tx.recordChange(made, PropSent, "", SentHere); err != nil {
		return err
	}
	return tx.recordChange(original, PropSent, "", SentAway)
}

// addSentLinks sets [Task.SentTo] and [Task.SentFrom].
func (tx *tx) addSentLinks(s *Task, t *task) (err error) {
	s.SentTo, err = tx.keyIfSeen(`SELECT max(copy_id) FROM sent_tasks WHERE original_id = $1`, t.id)
	if err != nil {
		return err
	}
	s.SentFrom, err = tx.keyIfSeen(`SELECT max(original_id) FROM sent_tasks WHERE copy_id = $1`, t.id)
	return err
}

// keyIfSeen gives the key of the task that a query finds. It is empty if there is none, or if the caller does not see it.
func (tx *tx) keyIfSeen(query string, id store.RowID) (string, error) {
	found, err := sqldb.Value[store.RowID](tx.SQL, query, id)
	if err != nil || found == 0 {
		return "", err
	}
	t, err := tx.task(found)
	if err != nil {
		return "", err
	}
	if seen, err := tx.sees(t); !seen {
		return "", err
	}
	return t.key(), nil
}
