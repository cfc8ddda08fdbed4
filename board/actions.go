package board

import (
	"errors"
	"slices"
	"strings"

	"docket/board/internal/textutil"
)

// The rules in this file decide what a page offers for a task, and when it prompts first. They read nothing from the
// database, and grant nothing: the operation behind each action makes its own checks.

// TaskAction is something that a person does to a task after a prompt. Its value is the last part of the prompt's URL.
type TaskAction string

// The actions.
const (
	ActionComplete    TaskAction = "complete"
	ActionFail        TaskAction = "fail"
	ActionCancel      TaskAction = "cancel"
	ActionForceCancel TaskAction = "force-cancel"
	ActionTakeBack    TaskAction = "take-back"
	ActionReopen      TaskAction = "reopen"
	ActionRetrySteps  TaskAction = "retry-steps"
	ActionDuplicate   TaskAction = "duplicate"
	ActionArchive     TaskAction = "archive"
	ActionRestore     TaskAction = "restore"
	ActionDelete      TaskAction = "delete"
	ActionPause       TaskAction = "pause"
	ActionResume      TaskAction = "resume"
	ActionGroup       TaskAction = "group"
	ActionUngroup     TaskAction = "ungroup"
)

// ActionsFor lists the actions to offer a person, the likeliest first. A viewer is offered none.
func (t Task) ActionsFor(person Actor) []TaskAction {
	if person.ReadOnly() {
		return nil
	}
	inReview := t.inReview()
	open, work, held := !t.Status.Ended(), !t.QuestionOnly, t.Claim != nil
	var actions []TaskAction
	offer := func(action TaskAction, applies bool) {
		if applies {
			actions = append(actions, action)
		}
	}
	offer(ActionPause, t.Started && !t.Paused && !inReview)
	offer(ActionResume, t.IsPausedGroup() && !inReview)
	offer(ActionComplete, open && work && !inReview && t.CannotComplete == "")
	offer(ActionReopen, !open && work)
	offer(ActionTakeBack, held && !t.CancelRequested)
	offer(ActionCancel, open && !t.CancelRequested)
	offer(ActionForceCancel, held)
	offer(ActionFail, open && work)
	offer(ActionArchive, !open && !t.Archived)
	offer(ActionRestore, t.Archived && work)
	offer(ActionGroup, open && !t.Group && !held && t.SubtaskCounts.open() > 0)
	offer(ActionUngroup, open && t.Group && !inReview)
	offer(ActionDuplicate, work)
	offer(ActionDelete, person.Role() == Admin)
	return actions
}

func (c Card) inReview() bool { return c.Asking != nil && c.Asking.Kind == Review }

// HasOpenSubtasks reports whether any subtask has yet to end.
func (c Card) HasOpenSubtasks() bool { return c.SubtaskCounts.open() > 0 }

// MainActionFor is the offered action that deserves a button. It is empty if the thing to act on is a question, a subtask,
// a blocker or the message to the holder.
func (t Task) MainActionFor(person Actor) TaskAction {
	var main TaskAction
	switch failedStep := t.SubtaskCounts[Failed] > 0; {
	case t.Archived:
		main = ActionRestore
	case t.Status == Failed && t.OffersRetryOfSteps(person): // that has a button of its own
	case t.Status.Ended():
		main = ActionReopen
	case t.Claim != nil && t.CancelRequested:
		main = ActionForceCancel
	case t.IsPausedGroup():
		main = ActionResume
	case t.Asking != nil, t.Claim != nil, failedStep:
	case t.Group:
		main = ActionPause
	case !t.Blocked && !t.HasOpenSubtasks():
		main = ActionComplete
	}
	if !slices.Contains(t.ActionsFor(person), main) {
		return ""
	}
	return main
}

// IsQuestionOnly reports whether the subtask only carries a question, so that nothing of it can be changed.
func (s Subtask) IsQuestionOnly() bool { return s.questionOnly }

// RetryFor reports whether to offer a person to reopen a subtask that has failed, and gives the state to send back for [WithSeen].
func (s Subtask) RetryFor(person Actor) (seen Seen, offered bool) {
	return Card{Key: s.Key, Attempt: s.attempt, Status: s.Status}.Seen(), s.Status == Failed && !s.questionOnly && !person.ReadOnly()
}

// CompletionWarning says what completing the task would override, which a person must confirm (see [Finish]). It is empty if
// there is nothing to confirm.
func (t Task) CompletionWarning() string {
	if t.CompletesByReview {
		return ""
	}
	open := t.SeenInFull().Open
	return overrides{inReview: t.inReview(), questions: len(open.Questions), subtasks: open.OpenSubtasks, blocked: t.Blocked}.warning(t.Key)
}

// overrides is what stands in the way of completing a task.
type overrides struct {
	inReview, blocked   bool
	questions, subtasks int
}

func (o overrides) warning(key string) string {
	var effects []string
	if o.inReview {
		effects = append(effects, "takes the submitted work without its review")
	} else if o.questions > 0 {
		effects = append(effects, "withdraws "+textutil.Plural(o.questions, "open question"))
	}
	if o.subtasks > 0 {
		effects = append(effects, "cancels "+textutil.Plural(o.subtasks, "open subtask"))
	}
	if o.blocked {
		effects = append(effects, "passes over what blocks it")
	}
	if len(effects) == 0 {
		return ""
	}
	return "Completing " + key + " " + strings.Join(effects, " and ") + "."
}

// IsOpenWorkFor reports whether a person can carry the task forward: end it, hand it over, or add a question, subtask
// or blocker. That is false for a viewer, for a task that has ended, and for one that only carries a question.
func (t Task) IsOpenWorkFor(person Actor) bool {
	return !t.Status.Ended() && !t.QuestionOnly && !person.ReadOnly()
}

// ActionObstacle is why an action has nothing to act on, as when its link was on a page that was out of date.
type ActionObstacle int

// The obstacles.
const (
	NoObstacle ActionObstacle = iota
	ObstacleEnded
	ObstacleStillOpen
	ObstacleQuestionOnly
	ObstacleNotHeld
	ObstacleCancelRequested
	ObstacleAlreadySo
	// ObstaclePolicy is explained by [Task.CannotComplete].
	ObstaclePolicy
)

// ObstacleTo says what in the task's present state keeps an action from applying.
func (t Task) ObstacleTo(action TaskAction) ActionObstacle {
	isAny := func(actions ...TaskAction) bool { return slices.Contains(actions, action) }
	ended := t.Status.Ended()
	switch {
	case ended && isAny(ActionComplete, ActionFail, ActionCancel, ActionForceCancel, ActionTakeBack, ActionPause, ActionResume, ActionGroup, ActionUngroup):
		return ObstacleEnded
	case !ended && isAny(ActionReopen, ActionArchive, ActionRestore):
		return ObstacleStillOpen
	case t.QuestionOnly && isAny(ActionComplete, ActionFail):
		return ObstacleQuestionOnly
	case action == ActionComplete && t.CannotComplete != "":
		return ObstaclePolicy
	case action == ActionTakeBack && t.Claim == nil:
		return ObstacleNotHeld
	case action == ActionCancel && t.CancelRequested && t.Claim != nil:
		return ObstacleCancelRequested
	case action == ActionPause && t.IsPausedGroup(), action == ActionResume && !t.IsPausedGroup(),
		action == ActionGroup && t.Group, action == ActionUngroup && !t.Group:
		return ObstacleAlreadySo
	}
	return NoObstacle
}

// NeedsConfirmation reports whether a refused action would go through once the person confirms it (see [Finish]).
// Completing open work that has not changed is a [Conflict] for no other reason.
func (t Task) NeedsConfirmation(action TaskAction, refused *Error) bool {
	if action != ActionComplete || refused == nil || refused.Code != Conflict {
		return false
	}
	return !errors.Is(refused, ErrChanged) && t.ObstacleTo(action) == NoObstacle
}

// SeenFor is the state that an action's prompt must send back, for [WithSeen]. Cancelling and the actions on a group
// leave out questions and subtasks, so that an assistant that keeps adding them can still be stopped.
func (t Task) SeenFor(action TaskAction) Seen {
	if slices.Contains([]TaskAction{ActionCancel, ActionForceCancel, ActionPause, ActionResume, ActionGroup, ActionUngroup, ActionRetrySteps}, action) {
		return t.Seen()
	}
	return t.SeenInFull()
}

// ForBulkCancel leaves out who holds the task and whether it has ended, so that a selection of tasks can be cancelled
// while assistants are claiming and finishing them.
func (s Seen) ForBulkCancel() Seen {
	s.Work = nil
	return s
}

// MovePrompt is what a person must be asked before a task moves to another column.
type MovePrompt int

// The prompts.
const (
	NoPrompt MovePrompt = iota
	// PromptForQuestion is needed because a task enters Needs input only by being given a question.
	PromptForQuestion
	PromptToComplete
	PromptToCancel
	PromptToFail
)

// MoveAttempt is a person's attempt to move a task, as far as it decides whether they are prompted.
type MoveAttempt struct {
	By Actor
	// To is the status of the column that they chose.
	To Status
	// FromStatusMenu is set for the menu on the task's page, where a wrong choice is easier to make than in a drag.
	FromStatusMenu bool
}

// PromptBefore says what to ask before [Board.MoveTask] is tried. Ending a task from the status menu always prompts.
// Otherwise cancelling or failing one prompts only if it has an open question, or any subtasks, even ended ones.
func (t Task) PromptBefore(m MoveAttempt) MovePrompt {
	if !t.IsOpenWorkFor(m.By) {
		return NoPrompt
	}
	risky := m.FromStatusMenu || t.Status == InputRequired || t.SubtaskCounts.Total() > 0
	switch {
	case m.To == InputRequired && t.Status != InputRequired:
		return PromptForQuestion
	case m.To == Completed && m.FromStatusMenu:
		return PromptToComplete
	case m.To == Cancelled && risky:
		return PromptToCancel
	case m.To == Failed && risky:
		return PromptToFail
	}
	return NoPrompt
}

// PromptAfter says what to ask when [Board.MoveTask] has refused. A move to Done that is a [Conflict], as for a task
// with open subtasks, can be confirmed in the prompt to complete it.
func (t Task) PromptAfter(m MoveAttempt, refused error) MovePrompt {
	if refused != nil && t.IsOpenWorkFor(m.By) && m.To == Completed && ErrorOf(refused).Code == Conflict {
		return PromptToComplete
	}
	return NoPrompt
}
