package taskview

import (
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/views"
	"docket/web/internal/views/frame"
)

// Action is something that a person does to a task after a prompt. It is also the end of that prompt's address.
type Action string

// The actions.
const (
	Complete    Action = "complete"
	Fail        Action = "fail"
	Cancel      Action = "cancel"
	ForceCancel Action = "force-cancel"
	TakeBack    Action = "take-back"
	Reopen      Action = "reopen"
	Duplicate   Action = "duplicate"
	Archive     Action = "archive"
	Restore     Action = "restore"
	Delete      Action = "delete"
)

type prompt struct {
	label, effect string
	// note is the label of the action's one line of text, if it takes one.
	note  string
	style frame.ButtonStyle
	// navigates is set if what follows is another page.
	navigates bool
}

var prompts = map[Action]prompt{
	Complete: {
		label: "Complete", note: "Summary", style: frame.Primary,
		effect: "The task moves to Done, and whatever it blocks can start.",
	},
	Fail: {
		label: "Mark failed", note: "Summary", style: frame.Danger,
		effect: "This withdraws its questions and cancels its open subtasks. Whatever it blocks stays blocked.",
	},
	Duplicate: {
		label: "Duplicate", style: frame.Primary, navigates: true,
		effect: "The copy starts in the backlog, unassigned, with its subtasks, labels, checklists and blockers. History, results and files are not copied.",
	},
	Archive: {label: "Archive", style: frame.Primary, effect: "The task leaves the board. Search still finds it, and you can put it back."},
	Restore: {label: "Put back", style: frame.Primary, effect: "The task returns to the board, as it ended."},
	Delete: {
		label: "Delete", style: frame.Danger, navigates: true,
		effect: "This removes the task and all its subtasks for good, with their history, answers and files. It cannot be undone.",
	},
	Cancel: {
		label: "Cancel task", note: "Reason", style: frame.Danger,
		effect: "This also cancels its open subtasks. An assistant that holds one is asked to stop, and ends it when it has.",
	},
	ForceCancel: {
		label: "Force cancel", note: "Reason", style: frame.Danger,
		effect: "The task and its open subtasks end at once. An assistant that is still working learns of it at its next call.",
	},
	TakeBack: {label: "Take back", style: frame.Primary},
	Reopen: {
		label: "Reopen", note: "Note", style: frame.Primary,
		effect: "This starts the task’s next attempt. How the last one ended stays on record.",
	},
}

func (a Action) path(task string) string {
	return views.TaskPath(task) + "/" + string(a)
}

// actionsFor lists those that are worth offering, the likeliest first.
func actionsFor(f frame.Frame, t board.Task) (actions []Action) {
	reviewing := t.Asking != nil && t.Asking.Kind == board.Review
	open, work := !t.Status.Ended(), !t.QuestionOnly
	for _, a := range []struct {
		Action
		offered bool
	}{
		{Complete, open && work && !reviewing}, {Reopen, !open && work}, {TakeBack, t.Claim != nil && !t.CancelRequested},
		{Cancel, open && !t.CancelRequested}, {ForceCancel, t.Claim != nil}, {Fail, open && work},
		{Archive, !open && !t.Archived}, {Restore, t.Archived && work}, {Duplicate, work}, {Delete, f.IsAdmin()},
	} {
		if a.offered {
			actions = append(actions, a.Action)
		}
	}
	return actions
}

// ActionPrompt is the prompt before an action.
type ActionPrompt struct {
	Action Action
	Task   board.Task
	Draft  views.Draft
}

// confirming reports whether the board has asked for a confirmation, which is the one conflict in completing open work.
func (p ActionPrompt) confirming() bool {
	refusal := p.Draft.Refusal
	return p.Action == Complete && refusal != nil && refusal.Code == board.Conflict && !p.Draft.TaskChanged() && p.obstacle() == ""
}

// seen is the state that the prompt is about. Cancelling leaves out questions and subtasks, so that an assistant that
// keeps adding them can still be stopped.
func (p ActionPrompt) seen() board.Seen {
	if p.Action == Cancel || p.Action == ForceCancel {
		return p.Task.Seen()
	}
	return p.Task.SeenInFull()
}

// obstacle says why the action has nothing to act on, as when its link was on a page that was out of date.
func (p ActionPrompt) obstacle() string {
	t := p.Task
	switch ended := t.Status.Ended(); {
	case ended && slices.Contains([]Action{Complete, Fail, Cancel, ForceCancel, TakeBack}, p.Action):
		return t.Key + " has already ended."
	case !ended && (p.Action == Reopen || p.Action == Archive || p.Action == Restore):
		return t.Key + " is still open."
	case t.QuestionOnly && (p.Action == Complete || p.Action == Fail):
		return t.Key + " only carries a question, and ends when that does."
	case p.Action == TakeBack && t.Claim == nil:
		return "Nobody holds " + t.Key + "."
	case p.Action == Cancel && t.CancelRequested && t.Claim != nil:
		return "Its holder has already been asked to stop. Force cancel ends it at once."
	}
	return ""
}

func (p ActionPrompt) effect() string {
	if p.Action == TakeBack {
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
