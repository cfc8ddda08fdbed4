package board

import (
	"slices"

	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/notify"
	"docket/board/schedule"
	"docket/board/standing"
	"docket/board/watch"
)

// cannotWork is an SQL condition: the assistant a, whose owner is o, can no longer change anything in the project p.
const cannotWork = `NOT (` + store.IsActive + ` AND o.role <> 'viewer' AND ` + store.InProject + `)`

// canWorkOnTask is an SQL condition: the assistant $1 has a token that can change the task t at the time $2.
const canWorkOnTask = `EXISTS (SELECT 1 FROM tokens k WHERE k.assistant_id = $1 AND NOT k.read_only AND (k.expires_at IS NULL OR k.expires_at > $2)
	AND COALESCE(k.project_id, t.project_id) = t.project_id
	AND (k.task_id IS NULL OR k.task_id IN (SELECT ancestor_id FROM lineage WHERE task_id = t.id)))`

// applyAccessChange brings open work in line with who can act now. Every change of a role, a membership, an account or a policy
// ends with it.
func (tx *tx) applyAccessChange() error {
	if err := standing.EndUnusable(tx.Tx); err != nil {
		return err
	}
	if err := notify.RemoveSpentCallbacks(tx.Tx); err != nil {
		return err
	}
	if err := watch.EndUnreachable(tx.Tx); err != nil {
		return err
	}
	if err := schedule.StopAbandoned(tx.Tx); err != nil {
		return err
	}
	if err := tx.withdrawAbandonedQuestions(); err != nil {
		return err
	}
	if err := tx.releaseStrandedClaims(); err != nil {
		return err
	}
	if err := tx.applyPolicies(); err != nil {
		return err
	}
	if err := tx.readdressReviews(); err != nil {
		return err
	}
	return tx.trackUnanswerable()
}

// withdrawAbandonedQuestions withdraws the open questions of assistants that have lost access, since they could not act on
// an answer. Work that they submitted stays under review.
func (tx *tx) withdrawAbandonedQuestions() error {
	ids, err := tx.QueryIDs(`SELECT q.id FROM questions q CROSS JOIN actors a CROSS JOIN actors o CROSS JOIN projects p
		WHERE q.state = 'open' AND q.ended_at IS NULL AND q.kind <> 'review' AND NOT q.imported
		AND a.id = q.asked_by AND o.id = a.owner_id AND p.id = q.project_id AND ` + cannotWork)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(ids, func(q *question, t *task) error {
		asker, err := tx.NameOf(q.askedBy)
		if err != nil {
			return err
		}
		q.state, q.note = Withdrawn, asker+", which asked, no longer has access."
		return tx.settle(q, t)
	})
}

// releaseStrandedClaims releases the claims of assistants that have lost access.
func (tx *tx) releaseStrandedClaims() error {
	tasks, err := store.LoadAll(tx.Tx, tx.task, `SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id JOIN projects p ON p.id = t.project_id
		JOIN actors a ON a.id = c.assistant_id JOIN actors o ON o.id = a.owner_id
		WHERE c.ending = '' AND `+cannotWork+` ORDER BY t.project_id, t.id`)
	if err != nil {
		return err
	}
	return tx.releaseRevoked(tasks)
}

// releaseRevoked ends the claims on tasks, passing over any that an earlier release has already ended.
func (tx *tx) releaseRevoked(tasks []*task) error {
	return sliceutil.ForEach(tasks, func(t *task) error {
		if t.claim == nil {
			return nil
		}
		return tx.release(t, Revoked, "")
	})
}

// applyPolicies runs [tx.applyPolicy] on the open questions that a policy governs, or did until now.
func (tx *tx) applyPolicies() error {
	ids, err := tx.QueryIDs(`SELECT q.id FROM projects p CROSS JOIN questions q WHERE q.project_id = p.id AND q.state = 'open'
		AND (q.approvals_needed > 0 OR p.approvals_needed > 0 AND q.kind IN ('approval', 'review') AND NOT q.permission)`)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(ids, tx.applyPolicy)
}

// readdressReviews addresses each open review that names people to its project's present reviewers, or to the admins if
// there are none. Under a policy a review's addressees are not used, so they wait until it is removed.
func (tx *tx) readdressReviews() error {
	ids, err := tx.QueryIDs(`SELECT id FROM questions WHERE state = 'open' AND ended_at IS NULL AND kind = 'review' AND addressed
		AND approvals_needed = 0`)
	if err != nil {
		return err
	}
	return tx.forOpenQuestions(ids, func(q *question, t *task) error {
		people, err := tx.reviewersOrAdmins(t.project)
		if err != nil {
			return err
		}
		slices.Sort(people)
		if len(people) == 0 || q.toStandIn || slices.Equal(people, q.to) {
			return nil
		}
		return tx.readdress(q, t, people)
	})
}

// forOpenQuestions runs step on each of the questions that is still open. It loads each just before its step, since ending
// one question can end another.
func (tx *tx) forOpenQuestions(ids []store.RowID, step func(*question, *task) error) error {
	slices.Sort(ids)
	return sliceutil.ForEach(ids, func(id store.RowID) error {
		q, err := tx.question(id)
		if err != nil || q.state != Unanswered {
			return err
		}
		t, err := tx.task(q.taskID)
		if err != nil || t.project.IsDeleted() { // its deletion withdraws the question
			return err
		}
		return step(q, t)
	})
}

// releaseUnreachableWork ends the claims, questions and standing permissions of an assistant that none of its remaining tokens could act on.
func (tx *tx) releaseUnreachableWork(assistant store.RowID) error {
	if err := standing.EndUnusable(tx.Tx); err != nil {
		return err
	}
	asked, err := tx.QueryIDs(`SELECT q.id FROM questions q JOIN tasks t ON t.id = q.task_id
		WHERE q.asked_by = $1 AND q.state = 'open' AND q.kind <> 'review' AND NOT `+canWorkOnTask, assistant, tx.Now)
	if err != nil {
		return err
	}
	err = tx.forOpenQuestions(asked, func(q *question, t *task) error {
		q.state, q.note = Withdrawn, "The assistant that asked no longer has a token for this task."
		return tx.settle(q, t)
	})
	if err != nil {
		return err
	}
	held, err := tx.tasksFrom(`SELECT t.id FROM claims c JOIN tasks t ON t.id = c.task_id
		WHERE c.assistant_id = $1 AND c.ending = '' AND NOT `+canWorkOnTask+` ORDER BY t.project_id, t.id`, assistant, tx.Now)
	if err != nil {
		return err
	}
	return tx.releaseRevoked(held)
}
