package board_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/board/runs"
	"docket/board/usage"
	"docket/migrations"
)

func (w *world) runsOf(key string) []runs.Run {
	w.t.Helper()
	return try(w.Runs.List(ctx, w.ana, key, board.Paging{})).must(w.t).Items
}

func (w *world) log(claim string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		try(w.Runs.Append(ctx, w.bot, claim, nil, []byte(part))).must(w.t)
	}
}

func (w *world) logOf(claim string) string {
	w.t.Helper()
	var text strings.Builder
	ok(w.t, w.Runs.Copy(ctx, w.ana, &text, try(w.Runs.Read(ctx, w.ana, claim, 0)).must(w.t)))
	return text.String()
}

func TestEachClaimIsARunThatSaysHowItEnded(t *testing.T) {
	w := newWorld(t)
	key, first := w.claimed(board.NewTask{})
	w.Clock.Advance(time.Minute)
	w.finish(w.bot, board.Finish{ClaimID: first, HandBack: true})
	w.claim(w.bot, key)
	try(w.TakeBack(ctx, w.ana, key)).must(t)
	last := w.claim(w.rival, key)
	all := w.runsOf(key)
	same(t, pluck(all, func(r runs.Run) runs.Ending { return r.Ending }), "", runs.TakenBack, runs.HandedBack)
	same(t, []string{all[0].ClaimID, all[0].By.Name, all[2].ClaimID, all[2].By.Name}, last, "rival", first, "bot")
	equal(t, all[2].EndedAt.Sub(all[2].StartedAt), time.Minute)
	equal(t, all[0].EndedAt.IsZero(), true)
}

func TestAReportSetsTotalsAndABadOneChangesNothing(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	describe := func(r runs.Report) reply[runs.Run] { return try(w.Runs.Describe(ctx, w.bot, claim, r)) }
	for range 2 {
		describe(runs.Report{Usage: runs.UsageReport{InputTokens: new(int64(5e9)), Dollars: new(0.1 + 0.2)}, Commit: "ABCDEF0123"}).must(t)
	}
	describe(runs.Report{Usage: runs.UsageReport{OutputTokens: new(int64(7))}, Session: "s-1"}).must(t)
	for _, bad := range []runs.UsageReport{
		{InputTokens: new(int64(-1))}, {OutputTokens: new(int64(math.MaxInt64))},
		{Dollars: new(-0.01)}, {Dollars: new(math.NaN())}, {Dollars: new(math.Inf(1))}, {Dollars: new(1e7)},
	} {
		describe(runs.Report{Usage: bad, Session: "other"}).refused(t, board.Invalid, "from 0 to")
	}
	describe(runs.Report{Commit: "--output=x"}).refused(t, board.Invalid, "hash")
	r := w.runsOf(key)[0]
	equal(t, r.Usage, usage.Usage{InputTokens: 5e9, OutputTokens: 7, Cost: 300_000})
	same(t, []string{r.Commit, r.Session}, "abcdef0123", "s-1")
}

func TestOnlyTheHolderReportsAndOnlyUntilShortlyAfterTheEnd(t *testing.T) {
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	both := func(a board.Actor, code board.Code, words string) {
		t.Helper()
		try(w.Runs.Append(ctx, a, claim, nil, []byte("no"))).refused(t, code, words)
		try(w.Runs.Describe(ctx, a, claim, runs.Report{Session: "no"})).refused(t, code, words)
	}
	both(w.rival, board.Forbidden, "bot's")
	both(w.ana, board.Forbidden, "bot's")
	w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
	w.Clock.Advance(10 * time.Minute)
	w.log(claim, "last words")
	w.Clock.Advance(time.Second)
	both(w.bot, board.ClaimLost, "10 minutes")
	equal(t, w.logOf(claim), "last words")
}

func TestARunOutOfScopeIsAsIfItDidNotExist(t *testing.T) {
	w := newWorld(t)
	mine := w.add()
	w.Project(board.NewProject{Key: "SEC", Private: true})
	_, claim := w.claimed(board.NewTask{Project: "SEC"})
	for _, a := range []board.Actor{w.ben, w.rival, w.scoped(mine), w.token(w.ana, account.NewToken{Assistant: "bot", Scope: board.Scope{Project: "WEB"}})} {
		alike(t, a, []call{
			func(a board.Actor, id string) error { return try(w.Runs.Read(ctx, a, id, 0)).err },
			func(a board.Actor, id string) error { return try(w.Runs.Append(ctx, a, id, nil, []byte("x"))).err },
			func(a board.Actor, id string) error { return try(w.Runs.Describe(ctx, a, id, runs.Report{})).err },
		}, claim, strings.Repeat("0", 32))
	}
}

func TestARetriedAppendAddsNothingAndAGapIsRefused(t *testing.T) {
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	at := func(offset int64, text string) reply[int64] {
		return try(w.Runs.Append(ctx, w.bot, claim, &offset, []byte(text)))
	}
	same(t, []int64{at(0, "\x1b[1mone ").must(t), at(0, "\x1b[1mone ").must(t), at(4, "one two ").must(t), at(0, "\x1b").must(t)}, 8, 8, 12, 12)
	at(13, "four").refused(t, board.Conflict, "from offset 12")
	equal(t, w.logOf(claim), "one two ")
}

func TestALogIsPlainTextWhereverItsAppendsAreSplit(t *testing.T) {
	w := newWorld(t)
	const secret = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	blank := strings.Repeat("x", len(secret))
	for raw, want := range map[string]string{
		"한글 😀 <b>&amp;\t.":                                  "한글 😀 <b>&amp;\t.",
		"a\xffb\x00\a\u009bc":                               "a\uFFFDbc",
		"\x1b[1;31mred\x1b[0m\x1b[?25l\x1b(B\x1b7.":         "red.",
		"\x1b]0;title\aa\x1b]8;;http://x\x1b\\b":            "ab",
		"\x1b]never ended\nnext":                            "\nnext",
		"one\r\n 10%\r 50%\r\x1b[K100%\r\r\nlast\r":         "one\n100%\nlast",
		"Bearer dkt_" + secret + ", ok":                     "Bearer dkt_" + blank + ", ok",
		"=dk\x1b[1mt_" + secret[:9] + "\x1b[m" + secret[9:]: "=dkt_" + blank,
		"dkt_at_" + secret + "\ndks_0af9.":                  "dkt_xxx" + blank + "\ndks_xxxx.",
	} {
		_, whole := w.claimed(board.NewTask{})
		w.log(whole, raw)
		equal(t, w.logOf(whole), want)
		_, split := w.claimed(board.NewTask{})
		for i := range len(raw) {
			w.log(split, raw[i:i+1])
		}
		equal(t, w.logOf(split), want)
	}
}

func TestNoPartOfATokenIsStoredWhileTheRestIsAwaited(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	w.log(claim, "dkt_QRSTUVWXYZ")
	var cleaner, tail string
	ok(t, w.file().QueryRowContext(ctx, `SELECT cleaner, tail FROM logs`).Scan(&cleaner, &tail))
	same(t, []string{cleaner, tail}, `{"in_secret":true}`, "dkt_xxxxxxxxxx")
}

func numberedLines(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, "%07d %s\n", n, strings.Repeat("가", 31))
	}
	return text.String()
}

func TestALongLogKeepsItsStartAndItsEndAndCanBePagedBothWays(t *testing.T) {
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	const lines, atOnce = 150_000, 10_000
	for n := 0; n < lines; n += atOnce {
		w.log(claim, numberedLines(n, n+atOnce))
	}
	whole, kept := numberedLines(0, lines), w.logOf(claim)
	start, rest, _ := strings.Cut(kept, "\n…[")
	marker, end, _ := strings.Cut(rest, "]\n\n")
	if !strings.HasPrefix(whole, start) || !strings.HasSuffix(whole, "\n"+end) || len(start) < 1<<20 || len(kept) > runs.MaxLog || len(kept) < runs.MaxLog*98/100 {
		t.Errorf("it kept %d bytes: %d of the start, and %d of the end", len(kept), len(start), len(end))
	}
	contains(t, marker, fmt.Sprint(len(whole)-len(start)-len(end), " bytes were cut"))

	e := try(w.Runs.Read(ctx, w.ana, claim, runs.FromEnd)).must(t)
	equal(t, !e.More && strings.HasSuffix(e.Text, numberedLines(lines-100, lines)), true)
	for e.Start > 0 {
		earlier := try(w.Runs.Read(ctx, w.ana, claim, e.Earlier)).must(t)
		if earlier.Start >= e.Start || earlier.End < e.Start && earlier.End != int64(len(start)) || len(earlier.Text) > 128<<10 {
			t.Fatalf("before %d comes %d to %d", e.Start, earlier.Start, earlier.End)
		}
		e = earlier
	}
	same(t, try(w.Check(ctx)).must(t))
}

func TestALineOfAnyLengthIsKeptWhole(t *testing.T) {
	w := newWorld(t)
	_, claim := w.claimed(board.NewTask{})
	line := "short\n" + strings.Repeat("가", 100_000)
	w.log(claim, line[:100_001], line[100_001:])
	equal(t, w.logOf(claim) == line, true)
	e := try(w.Runs.Read(ctx, w.ana, claim, 7)).must(t) // inside a character
	equal(t, utf8.ValidString(e.Text) && e.More, true)
}

func TestReportsAreNoEventsAndWakeNoPage(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	before, version := try(w.Pulse(ctx, w.ana)).must(t), w.get(key).Version
	w.log(claim, "line\n")
	try(w.Runs.Describe(ctx, w.bot, claim, runs.Report{Session: "s"})).must(t)
	equal(t, try(w.Pulse(ctx, w.ana)).must(t).Projects["WEB"], before.Projects["WEB"])
	equal(t, w.get(key).Version, version)
}

func TestALogExpiresAfterItsRunHasEndedAndTheRunStays(t *testing.T) {
	w := openWorld(t, board.Options{Serving: true, SweepEvery: 5 * time.Millisecond, LogTTL: 2 * time.Hour})
	heldKey, held := w.claimed(board.NewTask{})
	w.ask(approval(heldKey)) // so that its claim does not lapse
	w.log(held, "held")
	var key, claim string
	for range 6 { // more than one sweep deletes
		key, claim = w.claimed(board.NewTask{})
		w.log(claim, numberedLines(0, 200))
		w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
	}
	w.Clock.Advance(2*time.Hour - time.Second)
	try(w.Runs.Tidy(ctx)).must(t)
	equal(t, w.logOf(claim), numberedLines(0, 200))
	w.Clock.Advance(time.Minute)
	until(t, "the last log is swept", func() bool { return w.logOf(claim) == "" })
	equal(t, w.logOf(held), "held")
	equal(t, len(w.runsOf(key)), 1)
}

func TestDeletingATaskDeletesItsRunsAndLogs(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	w.log(claim, numberedLines(0, 200))
	ok(t, w.DeleteTask(ctx, w.ana, key))
	var left int
	ok(t, w.file().QueryRowContext(ctx, `SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM logs) + (SELECT count(*) FROM log_chunks)`).Scan(&left))
	equal(t, left, 0)
}

func TestAnExportHasRunsWithoutLogsOrClaimIDs(t *testing.T) {
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{})
	w.log(claim, "Hush")
	try(w.Runs.Describe(ctx, w.bot, claim, runs.Report{Usage: runs.UsageReport{Dollars: new(1.25)}, Commit: "0123abc"})).must(t)
	w.finish(w.bot, board.Finish{ClaimID: claim, HandBack: true})
	held := w.claim(w.bot, key)
	file := exported(t, w.Board.Board, "WEB")
	equal(t, strings.Contains(file, "Hush") || strings.Contains(file, claim) || strings.Contains(file, held), false)

	other := boardtest.New(t, board.Options{})
	for good, bad := range map[string]string{`:1.25`: `:-1`, `"0123abc"`: `"-x"`, `"ending":"handed_back"`: `"ending":"won"`, `,"ending":"handed_back"`: ``} {
		try(importExport(other.Board, strings.Replace(file, good, bad, 1), board.Import{Project: "WEB"})).refused(t, board.Invalid)
	}
	try(importExport(other.Board, file, board.Import{Project: "WEB"})).must(t)
	all := try(other.Runs.List(ctx, board.Operator(), key, board.Paging{})).must(t).Items
	same(t, pluck(all, runs.Run.Portable), pluck(w.runsOf(key), runs.Run.Portable)...)
}

func TestClaimsFromBeforeRunsBecomeRunsThatEndWhenTheirHistorySays(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	key, claim := w.claimed(board.NewTask{NeedsReview: true})
	w.Clock.Advance(time.Minute)
	w.finish(w.bot, board.Finish{ClaimID: claim, HandBack: true})
	claim = w.claim(w.bot, key) // in the same millisecond
	w.Clock.Advance(time.Minute)
	review := w.finish(w.bot, board.Finish{ClaimID: claim, Status: board.Completed})
	w.Clock.Advance(time.Minute)
	w.decline(review.Review.ID, "Again")
	w.claim(w.bot, key)
	want := pluck(w.runsOf(key), runs.Run.Portable)

	migration := string(try(migrations.Files.ReadFile("sqlite/0016_runs.sql")).must(t))
	backfill := regexp.MustCompile(`INSERT INTO runs[^;]*`).FindString(migration)
	try(w.file().ExecContext(ctx, `DELETE FROM runs`)).must(t)
	contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), "runs and its claims disagree")
	try(w.file().ExecContext(ctx, backfill)).must(t)
	same(t, pluck(w.runsOf(key), runs.Run.Portable), want...)
}
