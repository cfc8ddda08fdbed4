package template_test

import (
	"reflect"
	"testing"

	"docket/board/template"
)

func TestRemovingAStepKeepsTheOrderOfTheRest(t *testing.T) {
	t.Parallel()
	type step = template.Step
	whole := template.Template{Steps: []step{
		{Title: "top", Group: true}, {Title: "a"}, {Title: "b", BlockedBy: []int{1}, Group: true}, {Title: "c", BlockedBy: []int{1, 4}},
		{Title: "in b", Parent: 2}, {Title: "in c", Parent: 3}, {Title: "d", BlockedBy: []int{2, 3}},
	}}
	for index, want := range map[int][]step{
		2: {
			{Title: "top", Group: true}, {Title: "a"}, {Title: "c", BlockedBy: []int{1}}, {Title: "in c", Parent: 2}, {Title: "d", BlockedBy: []int{1, 2}},
		},
		4: {
			{Title: "top", Group: true}, {Title: "a"}, {Title: "b", BlockedBy: []int{1}}, {Title: "c", BlockedBy: []int{1}},
			{Title: "in c", Parent: 3}, {Title: "d", BlockedBy: []int{2, 3}},
		},
	} {
		if c, err := whole.WithoutStep(index, whole.Fingerprint(index)); err != nil || !reflect.DeepEqual(c.Steps, want) {
			t.Errorf("without step %d: %+v, %v", index, c.Steps, err)
		}
	}
	for _, index := range []int{template.NewStep, 0, 7} {
		if _, err := whole.WithoutStep(index, whole.Fingerprint(index)); err == nil {
			t.Errorf("step %d was removed", index)
		}
	}
}
