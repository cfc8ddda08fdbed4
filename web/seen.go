package web

import (
	"context"
	"slices"

	"docket/board"
	"docket/web/internal/views"
)

// seen is what a field held when the form was shown, or the newer value that the person has since accepted.
func (v visit) seen(name string) string { return views.SeenIn(v.form, name) }

// contextWithSeen is the context for an action on one task. With it the board refuses if the task is not as the form showed it.
func (v visit) contextWithSeen() (context.Context, error) {
	text := v.seen(views.TaskState)
	if text == "" {
		return v.ctx, nil
	}
	seen, err := board.ParseSeen(text)
	return board.WithSeen(v.ctx, seen), err
}

// seenRows gives the state that the list showed for each selected task.
func (v visit) seenRows() (selected []board.Seen, _ error) {
	for _, text := range v.form[views.SeenPrefix+views.TaskState] {
		seen, err := board.ParseSeen(text)
		if err != nil {
			return nil, err
		}
		if slices.Contains(v.form["task"], seen.Task) {
			selected = append(selected, seen)
		}
	}
	return selected, nil
}
