package taskview

import (
	"strings"

	"docket/board"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

type prompt struct {
	label, effect string
	// note is the label of the action's one line of text, if it takes one.
	note  string
	style frame.ButtonStyle
	// navigates is set if the action leads to another page, so that scripts must not send its form in the background.
	navigates bool
}

const groupMeaning = "A group ends with its subtasks, can be paused, and has a row in Pipelines."

var alreadySo = map[board.TaskAction]string{
	board.ActionPause: " is already paused.", board.ActionResume: " is not paused.",
	board.ActionGroup: " is already a group.", board.ActionUngroup: " is not a group.",
}

var prompts = map[board.TaskAction]prompt{
	board.ActionComplete: {
		label: "Complete", note: "Summary", style: frame.Primary,
		effect: "The task moves to Done, and whatever it blocks can start.",
	},
	board.ActionFail: {label: "Mark failed", note: "Summary", style: frame.Danger},
	board.ActionDuplicate: {
		label: "Duplicate", style: frame.Primary, navigates: true,
		effect: "The copy starts in the backlog, unassigned, with its subtasks, labels, checklists and blockers. History, results and files are not copied.",
	},
	board.ActionArchive:     {label: "Archive", style: frame.Primary, effect: "The task leaves the board. Search still finds it, and you can put it back."},
	board.ActionRestore:     {label: "Put back", style: frame.Primary, effect: "The task returns to the board, as it ended."},
	board.ActionDelete:      {label: "Delete", style: frame.Danger, navigates: true},
	board.ActionCancel:      {label: "Cancel task", note: "Reason", style: frame.Danger},
	board.ActionForceCancel: {label: "Force cancel", note: "Reason", style: frame.Danger},
	board.ActionPause: {
		label: "Pause", style: frame.Primary,
		effect: "The group and its ready steps wait in the backlog until you resume it. Steps that are under way go on.",
	},
	board.ActionResume: {label: "Resume", style: frame.Primary, effect: "The group’s steps leave the backlog, and assistants can take them again."},
	board.ActionGroup: {
		label: "Make it a group", style: frame.Primary,
		effect: groupMeaning + " Assistants claim its subtasks, and never the group itself.",
	},
	board.ActionUngroup: {
		label: "Ungroup", style: frame.Primary,
		effect: "The task keeps its subtasks, but no longer ends with them: somebody has to complete it. It leaves Pipelines.",
	},
	board.ActionRetrySteps: {
		label: "Retry the failed steps", style: frame.Primary,
		effect: "This reopens the failed steps, and what was cancelled because they failed. Completed steps stay as they are.",
	},
	board.ActionTakeBack: {label: "Take back", style: frame.Primary},
	board.ActionReopen: {
		label: "Reopen", note: "Note", style: frame.Primary,
		effect: "This starts the task’s next attempt. How the last one ended stays on record.",
	},
}

// promptFor words an action for one task.
func promptFor(t board.Task, action board.TaskAction) prompt {
	p := prompts[action]
	if action == board.ActionComplete && t.CompletesByReview {
		p.label, p.effect = "Send to review", "Under the project’s policy, the task moves to Done once its review is approved."
	}
	if action == board.ActionReopen && t.Delegated != "" {
		p.effect += " Over A2A the task stays ended, so its sender is not sent the new result."
	}
	return p
}

// offersColumn leaves out Done where a policy would refuse it.
func offersColumn(t board.Task, c board.Column) bool {
	return c.Status != board.Completed || t.CannotComplete == ""
}

func actionPath(task string, action board.TaskAction) string {
	return views.TaskPath(task) + "/" + string(action)
}

// ActionPrompt is the prompt before an action.
type ActionPrompt struct {
	Action board.TaskAction
	Task   board.Task
	Draft  views.Draft
}

// obstacle says why the action has nothing to act on. It is empty if the action applies.
func (p ActionPrompt) obstacle() string {
	key := p.Task.Key
	switch p.Task.ObstacleTo(p.Action) {
	case board.ObstacleEnded:
		return key + " has already ended."
	case board.ObstacleStillOpen:
		return key + " is still open."
	case board.ObstacleQuestionOnly:
		return key + " only carries a question, and ends when that does."
	case board.ObstacleNotHeld:
		return "Nobody holds " + key + "."
	case board.ObstacleCancelRequested:
		return "Its holder has already been asked to stop. Force cancel ends it at once."
	case board.ObstaclePolicy:
		return p.Task.CannotComplete
	case board.ObstacleAlreadySo:
		return key + alreadySo[p.Action]
	}
	return ""
}

// effect speaks of subtasks, questions and a holder only if the task has them.
func (p ActionPrompt) effect() string {
	t := p.Task
	switch p.Action {
	case board.ActionTakeBack:
		return takeBackEffect(t)
	case board.ActionCancel:
		return views.If(t.Claim != nil, "Its holder is asked to stop, and the task ends when it has.", "The task ends as cancelled.") +
			views.If(t.HasOpenSubtasks(), " This also cancels its open subtasks. An assistant that holds one is asked to stop.", "")
	case board.ActionForceCancel:
		return views.If(t.HasOpenSubtasks(), "The task and its open subtasks end", "The task ends") +
			" at once. An assistant that is still working learns of it at its next call."
	case board.ActionFail:
		return "The task ends as failed, and whatever it blocks stays blocked." +
			views.If(t.Asking != nil, " Its questions are withdrawn.", "") + views.If(t.HasOpenSubtasks(), " Its open subtasks are cancelled.", "")
	case board.ActionDelete:
		return "This removes the task" + views.If(t.SubtaskCounts.Total() > 0, " and all its subtasks for good, with their", " for good, with its") +
			" history, answers and files. It cannot be undone. Approvals and reviews stay in Decisions, with their text, until an admin blanks them there."
	}
	return promptFor(t, p.Action).effect
}

// warning says what the person confirms by going on, if anything.
func (p ActionPrompt) warning() string {
	if p.Action != board.ActionComplete || p.obstacle() != "" {
		return ""
	}
	return p.Task.CompletionWarning()
}

func takeBackEffect(t board.Task) string {
	const loses = "The assistant loses its claim"
	if t.CancelRequested {
		return loses + ", and the task is cancelled, as was requested."
	}
	var waits []string
	open := t.SeenInFull().Open
	if n := len(open.Questions); n > 0 {
		waits = append(waits, views.If(n == 1, "its open question is settled", "its open questions are settled"))
	}
	if open.OpenSubtasks > 0 {
		waits = append(waits, "its subtasks have ended")
	}
	if t.Blocked {
		waits = append(waits, "what blocks it is completed")
	}
	if t.Paused {
		waits = append(waits, "its group leaves the backlog")
	}
	assigned := ""
	if t.Assignee != nil {
		assigned = " It stays assigned to " + views.NameWithOwner(*t.Assignee) + "."
	}
	switch {
	case len(waits) > 0:
		return loses + ". The task cannot be claimed again until " + strings.Join(waits, " and ") + "." + assigned
	case assigned != "":
		return loses + ", and the task is ready again." + assigned
	}
	return loses + ", and the task is ready for another, with its history and answers."
}
