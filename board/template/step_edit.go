package template

// This file turns an edit of one step into a [Change] of the whole template.

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"docket/board/internal/refusal"
)

// ErrStepChanged refuses an edit of a step that is no longer as its editor saw it.
var ErrStepChanged = refusal.Conflict.Errorf("Somebody has edited this template meanwhile, so nothing was changed. Check it as it is now.")

// NewStep is the index of a step that is not yet in its template.
const NewStep = -1

// Has reports whether there is a step with this index.
func (t Template) Has(index int) bool { return index >= 0 && index < len(t.Steps) }

// Fingerprint stands for what the editor of one step sees: that step, and the titles and order of all, which give indexes their
// meaning. Unlike the version, it lets two people edit different steps at once.
func (t Template) Fingerprint(index int) string {
	var seen []Step
	for _, s := range t.Steps {
		seen = append(seen, Step{Title: s.Title, Parent: s.Parent})
	}
	content := struct {
		Steps    []Step
		Assignee int64
	}{Steps: seen}
	if t.Has(index) {
		content.Steps = append(content.Steps, t.Steps[index])
		content.Assignee = int64(t.Steps[index].AssigneeID())
	}
	encoded, _ := json.Marshal(content) // it holds only texts and numbers
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

// StepEdit replaces or adds one step.
type StepEdit struct {
	// Index may be [NewStep], which adds the step at the end.
	Index int
	// Seen is the [Template.Fingerprint] that its editor saw.
	Seen string
	Step Step
	// ReassignAll gives the step's new assignee every step that its old one had.
	ReassignAll bool
}

// WithStep returns the change that makes an edit.
func (t Template) WithStep(e StepEdit) (Change, error) {
	if e.Seen != t.Fingerprint(e.Index) || e.Index != NewStep && !t.Has(e.Index) {
		return Change{}, ErrStepChanged
	}
	c := Change{Version: t.Version, Name: t.Name, Steps: slices.Clone(t.Steps)}
	if e.Index == NewStep {
		c.Steps = append(c.Steps, e.Step)
		return c, nil
	}
	for i, s := range t.Steps {
		if e.ReassignAll && s.AssigneeID() == t.Steps[e.Index].AssigneeID() {
			c.Steps[i].Assignee = e.Step.Assignee
		}
	}
	c.Steps[e.Index] = e.Step
	return c, nil
}

// IsWithin reports whether a step is another one, or lies beneath it.
func (t Template) IsWithin(index, ancestor int) bool {
	for index > ancestor { // parents come first
		index = t.Steps[index].Parent
	}
	return index == ancestor
}

// WithoutStep returns the change that removes a step and its subtasks. What waited for them waits for the step's own blockers
// instead, so that a pipeline keeps its order. seen is the [Template.Fingerprint] that the caller saw.
func (t Template) WithoutStep(index int, seen string) (Change, error) {
	if seen != t.Fingerprint(index) || !t.Has(index) {
		return Change{}, ErrStepChanged
	}
	if index == 0 {
		return Change{}, refusal.Invalid.Errorf("A template needs its top task. Remove the whole template instead.")
	}
	c, moved := Change{Version: t.Version, Name: t.Name}, map[int]int{}
	for i, s := range t.Steps {
		if !t.IsWithin(i, index) {
			moved[i], c.Steps = len(c.Steps), append(c.Steps, s)
		}
	}
	for i, s := range c.Steps {
		if slices.ContainsFunc(s.BlockedBy, func(b int) bool { return t.IsWithin(b, index) }) {
			s.BlockedBy = slices.Concat(s.BlockedBy, t.Steps[index].BlockedBy)
		}
		var blockers []int
		for _, old := range s.BlockedBy {
			if b, kept := moved[old]; kept {
				blockers = append(blockers, b)
			}
		}
		slices.Sort(blockers)
		c.Steps[i].Parent, c.Steps[i].BlockedBy = moved[s.Parent], slices.Compact(blockers)
	}
	// A group ends with its subtasks, so one that has lost its last would never end.
	if parent := moved[t.Steps[index].Parent]; !(Template{Steps: c.Steps}).HasSubtasks(parent) {
		c.Steps[parent].Group = false
	}
	return c, nil
}

// HasSubtasks reports whether a step is the parent of another.
func (t Template) HasSubtasks(index int) bool {
	return slices.ContainsFunc(t.Steps[1:], func(s Step) bool { return s.Parent == index })
}
