package record

import (
	"slices"
	"strings"
	"time"

	"docket/board"
)

// maxDigest is the size in bytes that a reply with changes aims for. It leaves room within 8,000 for `next`.
const maxDigest = 7400

// digestSteps are tried in turn until a reply with changes is within maxDigest. Questions and people give way before the news,
// since a call without since has them.
var digestSteps = []struct{ news, rest limits }{
	{limits{300, 25}, limits{1000, 25}},
	{limits{200, 25}, limits{200, 5}},
	{limits{120, 20}, limits{200, 3}},
	{limits{100, 15}, limits{200, 3}},
	{limits{100, 12}, limits{120, 3}},
	{limits{100, 10}, limits{120, 2}},
	{limits{80, 8}, limits{80, 2}},
	{limits{60, 6}, limits{60, 2}},
	{limits{40, 3}, limits{40, 1}},
}

// Stuck is a task that will not move until a person acts.
type Stuck struct {
	NewsRow
	ParentTitle string `json:"parent_title,omitempty"`
	Column      string `json:"column,omitempty"`
	// Description and StatusMessage say what the task is for and how far it got, which saves a call for each row.
	Description   string            `json:"description,omitempty"`
	StatusMessage string            `json:"status_message,omitempty"`
	Reason        board.StuckReason `json:"reason"`
	Since         time.Time         `json:"since"`
	// Each of the rest belongs to one or two reasons.
	Blocker       string       `json:"blocker,omitempty"`
	BlockerStatus board.Status `json:"blocker_status,omitempty"`
	Assistant     string       `json:"assistant,omitempty"`
	QuestionID    string       `json:"question_id,omitempty"`
	Due           string       `json:"due,omitempty"`
}

// NewsRow is a task in a list of news, which is shorter than a [Row].
type NewsRow struct {
	Key       string         `json:"key"`
	Title     string         `json:"title,omitempty"`
	Status    board.Status   `json:"status"`
	Priority  board.Priority `json:"priority,omitempty"`
	Parent    string         `json:"parent,omitempty"`
	Assignee  string         `json:"assignee,omitempty"`
	ClaimedBy string         `json:"claimed_by,omitempty"`
	Question  string         `json:"question,omitempty"`
	Summary   string         `json:"summary,omitempty"`
}

// Changes sums up what has happened since a time.
type Changes struct {
	Since  time.Time                `json:"since"`
	Until  time.Time                `json:"until"`
	Counts map[board.ChangeKind]int `json:"counts"`
	Groups []ChangedGroup           `json:"groups,omitempty"`
	Tasks  []ChangedTask            `json:"tasks"`
	// TaskCount includes the tasks that are not listed.
	TaskCount int  `json:"task_count"`
	Partial   bool `json:"partial,omitempty"`
}

// ChangedTask is a task with what happened to it, as in "created, claimed, completed".
type ChangedTask struct {
	NewsRow
	What string    `json:"what"`
	At   time.Time `json:"at"`
}

// ChangedGroup sums up what happened to a task's subtasks.
type ChangedGroup struct {
	Key    string                   `json:"key"`
	Title  string                   `json:"title,omitempty"`
	Status board.Status             `json:"status"`
	Counts map[board.ChangeKind]int `json:"counts"`
	At     time.Time                `json:"at"`
	// SubtaskCounts is how all of them stand now.
	SubtaskCounts board.Counts `json:"subtask_counts,omitempty"`
}

// Board makes get_board's reply. With changes it is a digest, which a model can read at little cost.
func (m *Maker) Board(o board.Overview, n board.News) *Overview {
	if n.Changes == nil || m.unlimited {
		r := m.Overview(o)
		m.addNews(r, n)
		return r
	}
	before := *m
	var r *Overview
	for _, step := range digestSteps {
		m.used, m.cuts, m.keepMain = before.used, slices.Clone(before.cuts), false
		m.limits = step.rest.within(before.limits)
		r = m.Overview(o)
		m.limits = step.news.within(before.limits)
		m.addNews(r, n)
		if len(encode(r))+len(encode(m.cuts)) <= maxDigest {
			break
		}
	}
	m.limits, m.keepMain = before.limits, before.keepMain
	return r
}

func (l limits) within(outer limits) limits {
	return limits{min(l.text, outer.text), min(l.list, outer.list)}
}

func (m *Maker) addNews(r *Overview, n board.News) {
	// stuck_counts and task_count say how many are not listed, so neither list needs a cut.
	r.Stuck = Each(n.Stuck.Items[:min(len(n.Stuck.Items), m.limits.list)], m.stuck)
	r.StuckCounts = n.Stuck.Counts
	if c := n.Changes; c != nil {
		r.Changes = &Changes{
			Since: stamp(c.Since), Until: toSecond(c.Until), Counts: c.Counts, TaskCount: c.TaskCount, Partial: c.Partial,
			Groups: Each(c.Groups[:min(len(c.Groups), m.limits.list)], m.changedGroup),
			Tasks:  Each(c.Tasks[:min(len(c.Tasks), m.limits.list)], m.changedTask),
		}
	}
}

func (m *Maker) newsRow(c board.Card) NewsRow {
	c.Labels, c.Column = nil, "" // so that leaving them out is not noted as a cut
	r := m.Row(c)
	return NewsRow{r.Key, r.Title, r.Status, r.Priority, c.Parent, r.Assignee, r.ClaimedBy, r.Question, r.Summary}
}

func (m *Maker) stuck(s board.Stuck) Stuck {
	r := Stuck{
		NewsRow: m.newsRow(s.Card), ParentTitle: m.text(s.ParentTitle, otherTasks), Reason: s.Reason, Since: toSecond(s.Since),
		Assistant: m.text(name(s.Assistant), otherTasks),
	}
	if !s.Status.Ended() {
		r.Column, r.StatusMessage = m.text(s.Column, otherTasks), m.text(s.StatusMessage, otherTasks)
		r.Description = m.text(s.Description, otherTasks)
	}
	if s.Blocker != nil {
		r.Blocker, r.BlockerStatus = s.Blocker.Key, s.Blocker.Status
	}
	if s.Question != nil {
		r.QuestionID = s.Question.ID
	}
	if s.Reason == board.StuckOverdue {
		r.Due = s.Due
	}
	return r
}

func (m *Maker) changedTask(c board.ChangedTask) ChangedTask {
	return ChangedTask{m.newsRow(c.Card), strings.Join(Each(c.What, func(k board.ChangeKind) string { return string(k) }), ", "), toSecond(c.At)}
}

func (m *Maker) changedGroup(g board.ChangedGroup) ChangedGroup {
	return ChangedGroup{g.Key, m.text(g.Title, otherTasks), g.Status, g.Counts, toSecond(g.At), g.SubtaskCounts}
}

func toSecond(t time.Time) time.Time { return stamp(t).Truncate(time.Second) }
