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

var prompts = map[board.TaskAction]prompt{
	board.ActionComplete: {
		label: "Complete", note: "Summary", style: frame.Primary,
		effect: "The task moves to Done, and whatever it blocks can start.",
	},
	board.ActionFail: {
		label: "Mark failed", note: "Summary", style: frame.Danger,
		effect: "This withdraws its questions and cancels its open subtasks. Whatever it blocks stays blocked.",
	},
	board.ActionDuplicate: {
		label: "Duplicate", style: frame.Primary, navigates: true,
		effect: "The copy starts in the backlog, unassigned, with its subtasks, labels, checklists and blockers. History, results and files are not copied.",
	},
	board.ActionArchive: {label: "Archive", style: frame.Primary, effect: "The task leaves the board. Search still finds it, and you can put it back."},
	board.ActionRestore: {label: "Put back", style: frame.Primary, effect: "The task returns to the board, as it ended."},
	board.ActionDelete: {
		label: "Delete", style: frame.Danger, navigates: true,
		effect: "This removes the task and all its subtasks for good, with their history, answers and files. It cannot be undone.",
	},
	board.ActionCancel: {
		label: "Cancel task", note: "Reason", style: frame.Danger,
		effect: "This also cancels its open subtasks. An assistant that holds one is asked to stop, and ends it when it has.",
	},
	board.ActionForceCancel: {
		label: "Force cancel", note: "Reason", style: frame.Danger,
		effect: "The task and its open subtasks end at once. An assistant that is still working learns of it at its next call.",
	},
	board.ActionTakeBack: {label: "Take back", style: frame.Primary},
	board.ActionReopen: {
		label: "Reopen", note: "Note", style: frame.Primary,
		effect: "This starts the task’s next attempt. How the last one ended stays on record.",
	},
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
	}
	return ""
}

func (p ActionPrompt) effect() string {
	if p.Action == board.ActionTakeBack {
		return takeBackEffect(p.Task)
	}
	return prompts[p.Action].effect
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
