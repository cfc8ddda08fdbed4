package board

import (
	"cmp"
	"context"
	"fmt"

	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// maxHandoverSubtasks is how many subtasks are tried in the search for one to start with.
const maxHandoverSubtasks = 200

// Handover says what one of a person's assistants could do with a token for one task.
type Handover struct {
	Task Card
	// Assignee is set if the task is assigned to one of the person's own assistants, which is then the one to hand it to.
	Assignee string
	// Obstacle tells the person why the assistant could not start now, and what to do about it. It is empty if it can start.
	Obstacle string
	// FirstSubtask is the key of a subtask that the assistant can claim, if the task has open ones.
	FirstSubtask string
	// WorkerStarts says that a worker with this token would find a task to claim. A worker takes only ready tasks,
	// while an assistant that is given a key can also claim from the backlog.
	WorkerStarts bool
}

// Handover checks whether the actor's assistant of that name, which need not exist yet, could claim a task. If the name
// is empty it checks [Handover.Assignee], or else a new assistant. It changes nothing.
func (b *Board) Handover(ctx context.Context, a Actor, ref, assistant string) (Handover, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (h Handover, err error) {
		if err := tx.Me.MustBePerson("hand over a task"); err != nil {
			return h, err
		}
		t, err := tx.findTask(ref)
		if err != nil {
			return h, err
		}
		h.Task, err = tx.showCard(t)
		if err != nil {
			return h, err
		}
		if who := h.Task.Assignee; who != nil && who.IsAssistant() && !who.StandIn && who.PersonID == tx.Me.ID {
			h.Assignee = who.Name
		}
		// From here on, act as the assistant. One that does not exist yet has the id zero.
		tx.Me.Kind = store.AssistantActor
		tx.Me.ID, err = tx.QueryID(`SELECT id FROM actors WHERE owner_id = $1 AND name_key = $2 AND stand_in_email IS NULL`,
			tx.Me.PersonID, textutil.NameKey(cmp.Or(assistant, h.Assignee)))
		if err != nil {
			return h, err
		}
		h.Obstacle, err = tx.claimObstacle(t)
		if h.Obstacle != "" || err != nil {
			return h, err
		}
		h.FirstSubtask, h.Obstacle, err = tx.firstClaimableSubtask(t)
		if h.Obstacle != "" || err != nil {
			return h, err
		}
		tx.Me.TaskID = t.id
		next, err := tx.nextReady(t.project, NewClaim{}, 1)
		h.WorkerStarts = len(next) > 0 && !t.project.firstColumn(ActiveStage).full()
		return h, err
	})
}

// claimObstacle tells a person why [tx.mayClaim] refuses t, or returns "" if nothing is in the way. Open subtasks are
// no obstacle, since the assistant starts with those.
func (tx *tx) claimObstacle(t *task) (string, error) {
	refused := tx.mayClaim(t)
	if refused == nil || ErrorOf(refused).Code == Unavailable {
		return "", refused
	}
	review, err := tx.openReview(t)
	if err != nil {
		return "", err
	}
	hasSubtasks, err := tx.hasOpenSubtasks(t)
	if err != nil {
		return "", err
	}
	switch key, active := t.key(), t.project.firstColumn(ActiveStage); {
	case t.questionOnly:
		return key + " only carries a question, so there is no work to claim.", nil
	case t.status.Ended():
		return key + " has ended. An assistant can read it, but cannot work on it until you reopen it.", nil
	case review != nil:
		return key + " is under review. An assistant can claim it only after the review is declined.", nil
	case t.claim != nil:
		holder, err := tx.NameOf(t.claim.assistantID)
		return fmt.Sprintf("%s holds %s. Take the claim back before another assistant starts.", holder, key), err
	case t.blocked:
		return key + " is blocked. An assistant cannot claim it or its subtasks until its blockers are completed.", nil
	case t.group && hasSubtasks:
		return "", nil
	case t.status == InputRequired:
		return key + " is waiting for an answer. An assistant can claim it once that has come.", nil
	case t.group:
		return key + " is a group with no open subtasks. Add one for the assistant to claim.", nil
	case tx.mustNotBeAssignedElsewhere(t) != nil:
		assignee, err := tx.NameOf(t.assigneeID)
		return fmt.Sprintf("%s is assigned to %s, so the assistant that you connect cannot claim it. Unassign it, or assign it to yourself.",
			key, assignee), err
	case hasSubtasks:
		return "", nil
	case active.full():
		return fmt.Sprintf("%s is at its limit of %d. An assistant can claim %s once there is room.", active.Name, active.Limit, key), nil
	}
	return refused.Error(), nil
}

// firstClaimableSubtask finds a descendant that the assistant can claim, trying ready ones first. If none can be
// claimed, it says why. If there are no open descendants, both results are empty.
func (tx *tx) firstClaimableSubtask(parent *task) (key, obstacle string, _ error) {
	leaves, err := tx.tasksFrom(`SELECT t.id FROM lineage l JOIN tasks t ON t.id = l.task_id WHERE l.ancestor_id = $1 AND t.id <> $1 AND t.status`+isOpen+`
		AND NOT EXISTS (SELECT 1 FROM tasks s WHERE s.parent_id = t.id AND s.status`+isOpen+`) ORDER BY t.ready DESC, t.id LIMIT $2`,
		parent.id, maxHandoverSubtasks)
	if err != nil {
		return "", "", err
	}
	for _, t := range leaves {
		why, err := tx.claimObstacle(t)
		if why == "" || err != nil {
			return t.key(), "", err
		}
		if obstacle == "" {
			obstacle = parent.key() + " has open subtasks, and none of them can be claimed now. " + why
		}
	}
	return "", obstacle, nil
}
