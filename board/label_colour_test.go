package board_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/colour"
)

func (w *world) colours(key string) []colour.Name {
	w.t.Helper()
	card := w.get(key).Card
	return pluck(card.Labels, card.LabelColours.Of)
}

func TestALabelKeepsItsColourThroughRenamingMergingAndExport(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Labels: []string{"Bug", "docs", "old"}})
	// The defaults must not change between releases.
	same(t, w.colours(key), colour.Indigo, colour.Purple, colour.Blue)

	refused(t, w.SetLabelColour(ctx, w.ben, "WEB", "bug", colour.Teal), board.Forbidden)
	refused(t, w.SetLabelColour(ctx, w.bot, "WEB", "bug", colour.Teal), board.Forbidden)
	refused(t, w.SetLabelColour(ctx, w.ana, "WEB", "bug", "amber"), board.Invalid, "colour", "teal")
	refused(t, w.SetLabelColour(ctx, w.ana, "WEB", "none", colour.Teal), board.NotFound)
	try(w.LabelColours(ctx, w.scoped(key), "WEB")).refused(t, board.Forbidden)
	for _, c := range colour.Palette { // the schema has its own list of them
		ok(t, w.SetLabelColour(ctx, w.ana, "WEB", "bug", c))
	}
	ok(t, w.SetLabelColour(ctx, w.ana, "WEB", "old", colour.Pink))
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "bug", Name: "fault"}))
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "docs", Name: "style"}))
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "old", Name: "fault", Merge: true}))
	same(t, w.colours(key), colour.Grey, colour.Purple)

	text := exported(t, w.Board.Board, "WEB")
	try(importExport(w.Board.Board, text, board.Import{Project: "NEW"})).must(t)
	same(t, w.colours("NEW-1"), colour.Grey, colour.Purple)

	w.Project(board.NewProject{Key: "OPS"})
	w.create(board.NewTask{Project: "OPS", Labels: []string{"style"}})
	ok(t, w.SetLabelColour(ctx, w.ana, "OPS", "style", colour.Pink))
	try(importExport(w.Board.Board, text, board.Import{Project: "OPS"})).must(t)
	equal(t, try(w.LabelColours(ctx, w.ben, "OPS")).must(t), colour.Chosen{"style": colour.Pink, "fault": colour.Grey})

	try(importExport(w.Board.Board, strings.Replace(text, `"grey"`, `"amber"`, 1), board.Import{Project: "BAD"})).refused(t, board.Invalid, "colour")
}
