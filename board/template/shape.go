package template

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
)

// ErrTooLarge refuses steps with more than [MaxBytes] of text.
var ErrTooLarge = refusal.TooLarge.Errorf("A template holds at most %d MiB of text in all. Shorten the descriptions, or keep fewer steps.", MaxBytes>>20)

// checkShape checks that the steps make a tree that can be finished, within the limits.
func checkShape(steps []Step) error {
	if len(steps) == 0 {
		return refusal.Invalid.Errorf("A template needs at least its top task.")
	}
	if err := refusal.CheckCount("steps", len(steps)-1, MaxSteps-1); err != nil {
		return err
	}
	size := 0
	for i, s := range steps {
		if err := s.checkNumbers(i, len(steps)); err != nil {
			return InStep(i, err)
		}
		size += s.Size()
	}
	if size > MaxBytes {
		return ErrTooLarge
	}
	return refuseCycles(steps)
}

func (s Step) checkNumbers(index, steps int) error {
	switch {
	case index > 0 && (s.Parent < 0 || s.Parent >= index):
		return refusal.Invalid.Errorf("Its parent must be a step that comes before it.")
	case len(s.BlockedBy) > steps || slices.ContainsFunc(s.BlockedBy, func(b int) bool { return b < 0 || b >= steps }):
		return refusal.Invalid.Errorf("It can only be blocked by steps of the same template.")
	case s.DueInDays != nil && (*s.DueInDays < 0 || *s.DueInDays > MaxDueInDays):
		return refusal.Invalid.Errorf("It must be due from 0 to %d days after the start, not %d.", MaxDueInDays, *s.DueInDays)
	}
	return nil
}

// refuseCycles refuses steps that would wait for each other. As with tasks, a step starts after its blockers have ended and its
// parent could start, and it ends after its subtasks have.
func refuseCycles(steps []Step) error {
	type moment struct {
		step int
		end  bool
	}
	waitsFor := map[moment][]moment{}
	for i, s := range steps {
		start, end := moment{i, false}, moment{i, true}
		waitsFor[end] = append(waitsFor[end], start)
		for _, blocker := range s.BlockedBy {
			waitsFor[start] = append(waitsFor[start], moment{blocker, true})
		}
		if i > 0 {
			waitsFor[start] = append(waitsFor[start], moment{s.Parent, false})
			waitsFor[moment{s.Parent, true}] = append(waitsFor[moment{s.Parent, true}], end)
		}
	}
	entered, cleared := map[moment]bool{}, map[moment]bool{}
	var visit func(moment) error
	visit = func(m moment) error {
		if cleared[m] {
			return nil
		}
		if entered[m] {
			return refusal.Invalid.Errorf("%s would wait for itself, through its blockers or subtasks. Take a blocker away.", textutil.Quote(steps[m.step].Title))
		}
		entered[m] = true
		err := sliceutil.ForEach(waitsFor[m], visit)
		cleared[m] = true
		return err
	}
	return visit(moment{0, true}) // the top task's end waits for everything
}
