package board_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

func (w *world) settings() board.Project {
	w.t.Helper()
	return try(w.ProjectSettings(ctx, w.ana, "WEB")).must(w.t)
}

func TestTurningPrivateShutsOutOutsidersAtOnce(t *testing.T) {
	w := newWorld(t)
	cat := w.Person("Cat", board.Member)
	ok(t, w.Accounts.SetMembership(ctx, w.ana, "WEB", cat.Email, account.PlainMembership))
	lost, kept := w.add(), w.add()
	w.claim(w.rival, lost)
	w.claim(w.token(cat.Actor, account.NewToken{Assistant: "insider"}), kept)
	w.token(w.ben, account.NewToken{Assistant: "rival", Scope: board.Scope{Task: lost}})
	wait := w.waiting(w.rival, board.Wait{Tasks: []string{kept}})

	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", true))
	wait().refused(t, board.NotFound)
	equal(t, w.get(lost).Ready, true)
	equal(t, w.get(kept).Claim.Holder.Name, "insider")
	scopes := pluck(try(w.Accounts.Tokens(ctx, w.ben)).must(t), func(k account.Token) board.Scope { return k.Scope })
	same(t, scopes, board.Scope{}, board.Scope{})

	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "WEB", false))
	w.claim(w.rival, lost)
}

func TestEditsOfDifferentSettingsBothStandAndOfTheSameCollide(t *testing.T) {
	w := newWorld(t)
	seen := w.settings()
	save := func(edit func(*board.Project)) error {
		p := seen
		edit(&p)
		return w.UpdateProject(ctx, w.ana, "WEB",
			board.ProjectChange{Name: p.Name, Instructions: &p.Instructions, NeedsReview: &p.NeedsReview, Lease: p.Lease, Seen: &seen})
	}
	ok(t, save(func(p *board.Project) { p.Instructions, p.NeedsReview = "Test first.", true }))
	ok(t, save(func(p *board.Project) { p.Name, p.Lease = "Site", time.Hour }))
	w.unchanged(func() {
		err := save(func(p *board.Project) { p.Name, p.Instructions = "Site", "Ship first." })
		refused(t, err, board.Conflict)
		equal(t, board.ErrorOf(err).Fields, map[string]string{"instructions": "Somebody else has changed this."})
	})
	equal(t, w.settings(), board.Project{Key: "WEB", Name: "Site", Instructions: "Test first.", NeedsReview: true, Lease: time.Hour, TimeZone: "UTC", Columns: seen.Columns})
}

func TestColumnsAddedTogetherAreAllKept(t *testing.T) {
	w := newWorld(t)
	for _, r := range together(5, func(i int) (struct{}, error) {
		return struct{}{}, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: fmt.Sprint("Step ", i), Stage: board.ReadyStage})
	}) {
		r.must(t)
	}
	columns := w.settings().Columns
	equal(t, []string{columns[1].Name, columns[7].Name}, []string{"Ready", "In progress"})
}

func TestAStaleColumnNameIsNeverReadAsAStage(t *testing.T) {
	w := newWorld(t)
	ok(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: "Soon", Stage: board.ReadyStage}))
	ok(t, w.UpdateColumn(ctx, w.ana, "WEB", ready, board.ColumnPlan{Name: "Next", Stage: board.ReadyStage}))
	w.unchanged(func() {
		refused(t, w.RemoveColumn(ctx, w.ana, "WEB", "Ready"), board.NotFound)
		refused(t, w.RemoveColumn(ctx, w.ana, "WEB", "Done"), board.NotFound)
		refused(t, w.RemoveColumn(ctx, w.ana, "WEB", "Backlog"), board.Invalid)
		refused(t, w.AddColumn(ctx, w.ana, "WEB", board.ColumnPlan{Name: "next", Stage: board.ActiveStage}), board.Invalid, "taken")
		refused(t, w.MoveColumn(ctx, w.ana, "WEB", "Next", "sideways"), board.Invalid)
	})
}

func TestRenamingMergingAndDeletingLabelsKeepsSearchRight(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "OPS"})
	one, both := w.create(board.NewTask{Labels: []string{"defect"}}), w.create(board.NewTask{Labels: []string{"defect", "Bug"}})
	elsewhere := w.create(board.NewTask{Project: "OPS", Labels: []string{"defect"}})
	found := func(project, word string, want ...string) {
		t.Helper()
		for _, f := range []board.TaskFilter{{Project: project, Query: word}, {Project: project, Label: word}} {
			got := w.list(w.ana, f)
			slices.Sort(got)
			same(t, got, want...)
		}
	}

	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "DEFECT", Name: "결함"}))
	found("WEB", "defect")
	found("WEB", "결함", one, both)
	found("OPS", "defect", elsewhere)

	w.unchanged(func() {
		refused(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "결함", Name: "bug"}), board.Conflict)
	})
	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "결함", Name: "bug", Merge: true}))
	found("WEB", "결함")
	found("WEB", "bug", one, both)
	same(t, w.get(both).Labels, "Bug")

	ok(t, w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "Bug", Name: "bug"}))
	same(t, try(w.LabelUses(ctx, w.ana, "WEB", board.Paging{})).must(t).Items, board.LabelUse{Name: "bug", Colour: "indigo", Tasks: 2})

	ok(t, w.DeleteLabel(ctx, w.ana, "WEB", "bug"))
	found("WEB", "bug")
	same(t, try(w.Labels(ctx, w.ana, "WEB")).must(t))
	equal(t, w.history(w.ana, one)[0].Before, "bug")
}

func TestWhateverChangesABoardRecordsAProjectEvent(t *testing.T) {
	w := newWorld(t)
	w.create(board.NewTask{Labels: []string{"bug"}})
	w.update(w.bot, board.TaskChange{Task: "WEB-1", RemoveLabels: []string{"bug"}})
	db, ben := w.file(), "ben@example.com"
	last := func() (n int) {
		ok(t, db.QueryRow(`SELECT last_event FROM projects`).Scan(&n))
		return n
	}
	soon := board.ColumnPlan{Name: "Soon", Stage: board.ReadyStage}
	for i, change := range []func() error{
		func() error { return w.Accounts.SetPrivate(ctx, w.ana, "WEB", true) },
		func() error { return w.Accounts.SetMembership(ctx, w.ana, "WEB", ben, account.ReviewerMembership) },
		func() error { return w.AddColumn(ctx, w.ana, "WEB", soon) },
		func() error { return w.MoveColumn(ctx, w.ana, "WEB", "Soon", board.Earlier) },
		func() error { return w.RemoveColumn(ctx, w.ana, "WEB", "Soon") },
		func() error { return w.RenameLabel(ctx, w.ana, "WEB", board.LabelChange{Label: "bug", Name: "fault"}) },
		func() error { return w.DeleteLabel(ctx, w.ana, "WEB", "fault") },
		func() error { return w.Accounts.ChangeName(ctx, w.ben, "Benjamin") },
		func() error {
			return w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Role: board.Viewer})
		},
		func() error {
			return w.Accounts.UpdatePerson(ctx, w.ana, ben, account.PersonChange{Disabled: new(true)})
		},
	} {
		before := last()
		if ok(t, change()); last() == before {
			t.Errorf("change %d recorded no event", i)
		}
	}
}
