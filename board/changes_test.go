package board_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/board"
)

func TestChangesAreSummedByTask(t *testing.T) {
	w := newWorld(t)
	old, quiet := w.add(), w.add()
	w.end(quiet, board.Completed)
	w.Clock.Advance(25 * time.Hour)
	done, claim := w.claimed(board.NewTask{})
	w.approve(w.ask(approval(done)))
	w.finish(w.bot, board.Finish{Task: done, ClaimID: claim, Status: board.Completed})
	w.fail(w.add())
	w.ask(approval(w.add()))
	for range 2 {
		w.comment(w.ben, board.NewComment{Task: old, Body: "Soon?"}).must(t)
	}

	for _, since := range []string{"24h", "1D", w.Clock.Now().Add(-time.Hour).Format(time.RFC3339)} {
		c := try(w.News(ctx, w.rival, "", since)).must(t).Changes
		same(t, pluck(c.Tasks, func(c board.ChangedTask) string { return fmt.Sprint(c.Key, c.What) }),
			"WEB-4[created claimed failed]", "WEB-5[created asked]", "WEB-3[created claimed asked answered completed]", "WEB-1[commented]")
		equal(t, fmt.Sprint(c.Counts), "map[answered:1 asked:2 claimed:2 commented:1 completed:1 created:3 failed:1]")
	}
	equal(t, try(w.News(ctx, w.rival, "", "1w")).must(t).Changes.TaskCount, 5)
	equal(t, try(w.News(ctx, w.rival, "", w.day(1))).must(t).Changes.TaskCount, 0)
	equal(t, try(w.News(ctx, w.rival, "", "")).must(t).Changes, nil)
	for _, bad := range []string{"lately", "-1h", "24", "d", "99999999999d"} {
		try(w.News(ctx, w.rival, "", bad)).refused(t, board.Invalid, "24h")
	}
}

func TestWhatEndedIsGroupedUnderParents(t *testing.T) {
	w := newWorld(t)
	w.end(w.add(), board.Completed)
	w.Clock.Advance(time.Hour)
	since := w.Clock.Now()
	alone, reopened := w.add(), w.add()
	batch := w.create(board.NewTask{Title: "Batch"})
	w.fail(w.under(batch))
	for range 7 {
		w.end(w.under(batch), board.Completed)
	}
	w.end(batch, board.Completed)
	w.end(reopened, board.Completed)
	w.reopen(reopened)
	w.approve(w.ask(board.NewQuestion{Project: "WEB", Kind: board.Approval, Prompt: "May I?"}))
	w.cancel(alone)

	ended := try(w.Ended(ctx, w.ben, "", since)).must(t)
	equal(t, fmt.Sprint(ended.GroupCount, ended.Counts), "2 map[cancelled:1 completed:8 failed:1]")
	equal(t, ended.Groups[0].Parent, nil)
	same(t, keys(ended.Groups[0].Tasks), alone)
	equal(t, ended.Groups[1].Parent.Key, batch)
	same(t, keys(ended.Groups[1].Tasks), "WEB-5", "WEB-12", "WEB-11", "WEB-10", "WEB-9")
	equal(t, ended.Groups[1].Counts.Total(), 8)
}

func TestAVisitLastsUntilThePersonHasBeenAway(t *testing.T) {
	w := newWorld(t)
	viewer := w.Person("Vic", board.Viewer).Actor
	visit := func() int64 { return try(w.VisitOverview(ctx, viewer)).must(t).Unix() }
	first := visit()
	equal(t, first, w.Clock.Now().Add(-24*time.Hour).Unix())
	w.unchanged(func() { equal(t, visit(), first) })
	for range 3 {
		w.Clock.Advance(20 * time.Minute)
		equal(t, visit(), first)
	}
	left := w.Clock.Now().Unix()
	w.Restart(0)
	w.Clock.Advance(8 * time.Hour)
	equal(t, try(w.LastVisit(ctx, viewer)).must(t).Unix(), first)
	equal(t, visit(), left)
	equal(t, visit(), left)
	ok(t, w.MarkOverviewSeen(ctx, viewer))
	equal(t, visit(), w.Clock.Now().Unix())
	try(w.VisitOverview(ctx, w.bot)).refused(t, board.Forbidden)
}

func TestEverybodySeesWhoIsWorking(t *testing.T) {
	w := newWorld(t)
	began := w.Clock.Now()
	step := w.under(w.create(board.NewTask{Title: "Epic"}))
	claim := w.claim(w.bot, step)
	w.Clock.Advance(time.Minute)
	w.claim(w.rival, w.add())
	w.comment(w.bot, board.NewComment{Task: step, Body: "Reading\nthe code"}).must(t)
	w.comment(w.ben, board.NewComment{Task: step, Body: "Good"}).must(t)

	viewer := w.Person("Vic", board.Viewer).Actor
	list := try(w.Working(ctx, viewer, "", board.Paging{Limit: 1})).must(t)
	work := list.Items[0]
	same(t, []string{work.Claim.Holder.Name, work.ParentTitle, work.Line, work.Claim.ID}, "bot", "Epic", "Reading the code", "")
	same(t, []int64{int64(list.Count), work.Since.Unix()}, 2, began.Unix())
	equal(t, try(w.Working(ctx, viewer, "", board.Paging{Cursor: list.Next})).must(t).Items[0].Claim.Holder.Name, "rival")
	w.update(w.bot, board.TaskChange{Task: step, ClaimID: claim, StatusMessage: "Testing"})
	equal(t, try(w.Working(ctx, viewer, "", board.Paging{})).must(t).Items[0].Line, "Testing")
}

func TestAnImportedEndingOfNoKnownKindIsAnEdit(t *testing.T) {
	from, w := newWorld(t), openWorld(t, board.Options{})
	key := from.add()
	from.decline(from.ask(approval(key)), "No")
	from.end(key, board.Completed)
	text := exported(t, from.Board.Board, "WEB")
	for _, word := range []string{"declined", "completed"} {
		contains(t, text, `"after":"`+word+`"`)
		text = strings.ReplaceAll(text, `"after":"`+word+`"`, `"after":"`+strings.Repeat(word, 5)+`"`)
	}
	try(importExport(w.Board.Board, text, board.Import{Project: "WEB"})).must(t)
	equal(t, fmt.Sprint(try(w.News(ctx, w.bot, "", "1h")).must(t).Changes.Counts), "map[asked:1 created:1 edited:1]")
}
