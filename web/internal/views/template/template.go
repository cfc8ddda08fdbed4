package templateview

import (
	"slices"
	"strconv"
	"strings"

	"docket/board"
	"docket/board/colour"
	"docket/board/schedule"
	"docket/board/template"
	"docket/web/internal/views"
)

// Template is a template with its schedules.
type Template struct {
	template.Template
	Schedules []schedule.Schedule
	// Colours is set only for the page that shows the steps.
	Colours colour.Chosen
}

// VersionField sends back the version of the template or schedule that a form showed.
const VersionField = "version"

func (t Template) path(suffix string) string { return views.TemplatePath(t.Summary) + suffix }

func (t Template) stepPath(suffix string, index int) string {
	if index == template.NewStep {
		return t.path(suffix)
	}
	return views.WithQuery(t.path(suffix), "step", strconv.Itoa(index))
}

// SavedStepPath is the address of a template's page, scrolled to a step that has just been saved.
func SavedStepPath(t template.Summary, index int) string {
	return views.TemplateSaved.At(views.TemplatePath(t)) + views.If(index > maxGlance, "#"+stepID(index), "")
}

func stepID(index int) string { return "step-" + strconv.Itoa(index) }

// stepName calls a step what refusals do, within a sentence.
func stepName(index int) string {
	return views.If(index == 0, "the top task", "step "+strconv.Itoa(index))
}

// stepOption is a step as a choice in a form.
func (t Template) stepOption(index int) views.Option {
	number := strconv.Itoa(index)
	return views.Option{Value: number, Label: views.If(index == 0, "", number+". ") + views.Isolate(views.Truncate(t.Steps[index].Title, 80))}
}

// blockerWords gives "After 1, 2", and counts the blockers past the first few, since each of 500 steps can have hundreds.
func blockerWords(s template.Step) string {
	const listed = 5
	var numbers []string
	for _, index := range views.First(s.BlockedBy, listed) {
		numbers = append(numbers, strconv.Itoa(index))
	}
	more := len(s.BlockedBy) - listed
	return "After " + strings.Join(numbers, ", ") + views.If(more > 0, " and "+views.Number(more)+" more", "")
}

func dueWords(days int) string {
	return views.If(days == 0, "Due the day it starts", "Due in "+views.Plural(days, "day"))
}

func retryWords(retries int) string {
	return views.If(retries == 0, "No retries", views.If(retries == 1, "1 retry", views.Number(retries)+" retries"))
}

// size gives "One task" or "4 steps".
func (t Template) size() string {
	return views.If(t.Tasks == 1, "One task", views.Plural(t.Tasks-1, "step"))
}

// firstGone is the first step whose assignee has gone, or -1 if there is none or the steps were not loaded.
func (t Template) firstGone() int {
	return slices.IndexFunc(t.Steps, func(s template.Step) bool { return s.AssigneeGone })
}

// reassignPath leads to where a gone assignee can be replaced.
func (t Template) reassignPath() string {
	if index := t.firstGone(); index >= 0 {
		return t.stepPath("/step", index)
	}
	return t.path("")
}

// pausedByEditOf lists the schedules that would be paused if this person edited the template.
func (t Template) pausedByEditOf(me board.Who) []schedule.Schedule {
	return slices.DeleteFunc(slices.Clone(t.Schedules), func(s schedule.Schedule) bool { return s.State != schedule.Active || isOwner(me, s) })
}

func isOwner(me board.Who, s schedule.Schedule) bool { return s.Owner.Email == me.Email }
