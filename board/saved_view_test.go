package board_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/savedview"
	"docket/board/transfer"
)

func (w *world) saveView(a board.Actor, name string, shared bool, s savedview.Settings) reply[savedview.View] {
	if s.Layout == "" {
		s.Layout = savedview.Board
	}
	return try(w.Views.Add(ctx, a, savedview.NewView{Project: "WEB", Name: name, Shared: shared, Settings: s}))
}

func (w *world) viewNames(a board.Actor) []string {
	w.t.Helper()
	return pluck(try(w.Views.Links(ctx, a)).must(w.t), func(l savedview.Link) string { return l.Name })
}

func TestWhoSeesAndChangesAView(t *testing.T) {
	w := newWorld(t)
	vera, cleo := w.Person("Vera", board.Viewer).Actor, w.Person("Cleo", board.Member).Actor
	change := func(a board.Actor, v savedview.View, c savedview.Change) reply[savedview.View] {
		return try(w.Views.Update(ctx, a, v.ID, c))
	}
	own, team := w.saveView(vera, "Mine", false, savedview.Settings{}).must(t), w.saveView(w.ben, "Team", true, savedview.Settings{}).must(t)
	same(t, w.viewNames(vera), "Mine", "Team")
	same(t, w.viewNames(w.ana), "Team")
	same(t, w.viewNames(w.scoped(w.add())))

	w.saveView(vera, "For all", true, savedview.Settings{}).refused(t, board.Forbidden, "only personal")
	w.saveView(w.bot, "Bot's", false, savedview.Settings{}).refused(t, board.Forbidden)
	change(vera, own, savedview.Change{Shared: new(true)}).refused(t, board.Forbidden, "only personal")
	change(w.ana, own, savedview.Change{Name: new("Taken")}).refused(t, board.NotFound)
	refused(t, w.Views.Remove(ctx, w.ana, own.ID), board.NotFound)
	equal(t, change(vera, own, savedview.Change{Name: new(" Still\nmine ")}).must(t).Name, "Still mine")

	for _, a := range []board.Actor{vera, cleo, w.rival} {
		change(a, team, savedview.Change{Name: new("Taken")}).refused(t, board.Forbidden)
		refused(t, w.Views.Remove(ctx, a, team.ID), board.Forbidden)
	}
	change(w.ana, team, savedview.Change{Shared: new(false)}).refused(t, board.Forbidden, "remove it instead")
	sorted := savedview.Settings{Layout: savedview.List, Sort: "-due", Assignee: savedview.Me}
	equal(t, change(w.ana, team, savedview.Change{Settings: &sorted}).must(t).Settings, sorted)
	change(w.ben, team, savedview.Change{Shared: new(false)}).must(t)
	same(t, w.viewNames(w.ana))
	same(t, w.viewNames(w.rival))
	ok(t, w.Views.Remove(ctx, vera, own.ID))
	same(t, w.viewNames(vera))
}

func TestABadViewIsRefused(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "HUSH", Private: true})
	hidden := w.create(board.NewTask{Project: "HUSH", Labels: []string{"secret"}})
	for _, s := range []savedview.Settings{
		{Layout: "chart"}, {Priority: "huge"}, {Status: "resting"}, {Due: "soon"}, {Group: "title"}, {Layout: savedview.List, Sort: "-size"},
		{Query: "a\x00"}, {Assignee: "me", Unassigned: true}, {Parent: hidden},
	} {
		w.saveView(w.ana, "Bad", true, s).refused(t, board.Invalid)
	}
	for _, s := range []savedview.Settings{{Label: "secret"}, {Assignee: "Nobody"}, {Parent: hidden}, {Parent: "WEB-9"}} {
		w.saveView(w.ben, "Bad", true, s).refused(t, board.NotFound)
	}
	w.saveView(w.ben, " ", false, savedview.Settings{}).refused(t, board.Invalid, "name")
	for i := range savedview.MaxShared {
		w.saveView(w.ana, fmt.Sprint("View ", i), true, savedview.Settings{}).must(t)
	}
	for i := range savedview.MaxPersonal {
		w.saveView(w.ana, fmt.Sprint("View ", i), false, savedview.Settings{}).must(t)
	}
	w.saveView(w.ben, "VIEW 1", true, savedview.Settings{}).refused(t, board.Conflict, "already")
	w.saveView(w.ben, "More", true, savedview.Settings{}).refused(t, board.TooLarge, "shared views")
	w.saveView(w.ana, "More", false, savedview.Settings{}).refused(t, board.TooLarge, "personal views")
	own := w.saveView(w.ben, "More", false, savedview.Settings{}).must(t)
	try(w.Views.Update(ctx, w.ben, own.ID, savedview.Change{Shared: new(true)})).refused(t, board.TooLarge)
}

func TestAViewFollowsWhatItNamesOrSaysThatItIsGone(t *testing.T) {
	w := newWorld(t)
	parent := w.create(board.NewTask{Labels: []string{"Bug", "defect"}})
	id := w.saveView(w.ana, "Bugs", true, savedview.Settings{Label: "BUG", Assignee: "Ben", Parent: strings.ToLower(parent)}).must(t).ID
	is := func(label string, gone ...savedview.Gone) {
		t.Helper()
		v := try(w.Views.Get(ctx, w.ana, id)).must(t)
		equal(t, v.Settings, savedview.Settings{Layout: savedview.Board, Label: label, Assignee: "ben@example.com", Parent: parent})
		same(t, v.Gone, gone...)
	}
	is("Bug")
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "bug", Name: "fault"}))
	is("fault")
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "fault", Name: "defect", Merge: true}))
	is("defect")
	ok(t, w.DeleteLabel(ctx, w.ana, "WEB", "defect"))
	w.create(board.NewTask{Labels: []string{"another"}}) // on SQLite it gets the deleted label's row id
	is("defect", savedview.LabelGone)
	w.cancel(parent)
	ok(t, w.DeleteTask(ctx, w.ana, parent))
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	is("defect", savedview.LabelGone, savedview.ParentGone, savedview.AssigneeGone)
	try(w.Views.Update(ctx, w.ana, id, savedview.Change{Name: new("Renamed")})).must(t)
	is("defect", savedview.LabelGone, savedview.ParentGone, savedview.AssigneeGone)
	w.sound()
}

func TestViewsAreHiddenWithTheirProject(t *testing.T) {
	w := newWorld(t)
	views := []savedview.View{w.saveView(w.ben, "Own", false, savedview.Settings{}).must(t), w.saveView(w.ben, "Team", true, savedview.Settings{}).must(t)}
	_, missing := w.Views.Get(ctx, w.ben, "nothing")
	hidden := func() {
		t.Helper()
		for _, a := range []board.Actor{w.ben, w.rival} {
			same(t, w.viewNames(a))
			try(w.Views.Shared(ctx, a, "WEB")).refused(t, board.NotFound)
			w.saveView(a, "Team", true, savedview.Settings{}).refused(t, board.NotFound)
			for _, v := range views {
				equal(t, try(w.Views.Get(ctx, a, v.ID)).err, missing)
				equal(t, try(w.Views.Update(ctx, a, v.ID, savedview.Change{Name: new("New")})).err, missing)
				equal(t, w.Views.Remove(ctx, a, v.ID), missing)
			}
		}
	}
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	hidden()
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.PlainMembership))
	same(t, w.viewNames(w.ben), "Own", "Team")
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", "ben@example.com", account.NoMembership))
	hidden()
}

func TestSharedViewsAreExportedAndImported(t *testing.T) {
	w := newWorld(t)
	parent := w.create(board.NewTask{Labels: []string{"bug"}})
	w.saveView(w.ben, "Ben's bugs", true, savedview.Settings{Label: "bug", Assignee: "Ben", Parent: parent, Group: "label"}).must(t)
	w.saveView(w.ana, "For me", true, savedview.Settings{Assignee: "me"}).must(t)
	w.saveView(w.ana, "Private thoughts", false, savedview.Settings{}).must(t)
	var file strings.Builder
	ok(t, transfer.WriteJSON(ctx, &file, w.Board.Board, w.ana, "WEB"))
	equal(t, strings.Contains(file.String(), "Private thoughts"), false)

	w.Project(board.NewProject{Key: "OPS"})
	w.create(board.NewTask{Project: "OPS"}) // so that the parent gets another number
	again := func(how board.Import) int {
		how.Project = "OPS"
		return w.importsFile(file.String(), how).Views
	}
	equal(t, again(board.Import{}), 2)
	got := try(w.Views.Shared(ctx, w.bot, "OPS")).must(t)
	same(t, pluck(got, func(v savedview.View) savedview.Settings { return v.Settings }),
		savedview.Settings{Layout: savedview.Board, Label: "bug", Assignee: "ben@example.com", Parent: "OPS-2", Group: "label"},
		savedview.Settings{Layout: savedview.Board, Assignee: savedview.Me})
	equal(t, got[0].Owner.Name, "Ben")
	same(t, got[0].Gone)

	ok(t, w.Views.Remove(ctx, w.ana, got[0].ID))
	equal(t, again(board.Import{}), 0)
	equal(t, again(board.Import{RestoreDeleted: true}), 1)
	equal(t, try(w.Views.Shared(ctx, w.bot, "OPS")).must(t)[0].Settings.Parent, "OPS-2")

	edited := strings.Replace(file.String(), `"label"`, `"priority"`, 1)
	from := try(transfer.Read(strings.NewReader(edited), int64(len(edited)), transfer.Options{})).must(t)
	try(w.Import(ctx, w.ana, from, board.Import{Project: "NEW"})).refused(t, board.Invalid, "damaged", "Ben's bugs")
}

func TestAnArchivedProjectsViewsAreOnlyRead(t *testing.T) {
	w := newWorld(t)
	v := w.saveView(w.ben, "Mine", false, savedview.Settings{}).must(t)
	ok(t, w.ArchiveProject(ctx, w.ana, "WEB", true))
	equal(t, try(w.Views.Get(ctx, w.ben, v.ID)).must(t).MayChange, false)
	try(w.Views.Update(ctx, w.ben, v.ID, savedview.Change{Name: new("Other")})).refused(t, board.Conflict, "archived")
	refused(t, w.Views.Remove(ctx, w.ben, v.ID), board.Conflict)
}
