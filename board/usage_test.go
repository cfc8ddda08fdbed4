package board_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
	"docket/board/runs"
	"docket/board/usage"
)

func costing(dollars float64) runs.UsageReport { return runs.UsageReport{Dollars: &dollars} }

// spend has an assistant claim a task, and hand it back at some cost.
func (w *world) spend(a board.Actor, key string, dollars float64) {
	w.t.Helper()
	w.finish(a, board.Finish{ClaimID: w.claim(a, key), HandBack: true, Usage: costing(dollars)})
}

func (w *world) reportCost(claimID string, dollars float64) {
	w.t.Helper()
	try(w.Runs.Describe(ctx, w.bot, claimID, runs.Report{Usage: costing(dollars)})).must(w.t)
}

func (w *world) setBudget(dollars usage.USD) {
	w.t.Helper()
	ok(w.t, w.UpdateProject(ctx, board.Operator(), "WEB", board.ProjectChange{Budget: new(dollars * usage.Dollar)}))
}

func (w *world) budget() usage.Budget {
	w.t.Helper()
	return try(w.ProjectSettings(ctx, w.ana, "WEB")).must(w.t).Budget
}

func TestUsageIsSummedUpATreeAndARepeatAddsNothing(t *testing.T) {
	w := newWorld(t)
	root := w.add()
	step := w.under(root)
	leaf, other := w.under(step), w.under(root)
	w.spend(w.rival, leaf, 0.1)
	claimID := w.claim(w.bot, leaf)
	for _, dollars := range []float64{0.05, 0.15, 0.15, 0.05} {
		w.reportCost(claimID, dollars)
	}
	equal(t, w.get(root).Usage.Cost, 25*usage.Cent)
	f := board.Finish{ClaimID: claimID, Status: board.Completed, Usage: costing(0.2)}
	f.Usage.InputTokens, f.Usage.OutputTokens = new(int64(5_000_000_000)), new(int64(7))
	want := usage.Usage{InputTokens: 5_000_000_000, OutputTokens: 7, Cost: 30 * usage.Cent}
	equal(t, w.finish(w.bot, f).Task.Usage, want)
	equal(t, w.finish(w.bot, f).Task.Usage, want)
	w.spend(w.bot, other, 1)
	equal(t, w.get(step).Usage, want)
	equal(t, w.get(root).Usage.Cost, 130*usage.Cent)
	w.sound()
}

func TestAFinishWithoutAClaimKeepsItsUsageAsARun(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	f := board.Finish{Task: key, Status: board.Failed, Usage: costing(2), RequestID: "once"}
	try(w.FinishTask(ctx, w.ana, f)).refused(t, board.Invalid, "Only assistants")
	w.finish(w.bot, f)
	equal(t, w.finish(w.bot, f).Task.Usage.Cost, 2*usage.Dollar)
	all := try(w.Runs.List(ctx, w.ana, key, board.Paging{})).must(t).Items
	same(t, pluck(all, func(r runs.Run) string { return fmt.Sprint(r.By.Name, " ", r.Ending, " ", r.Usage.Cost) }), "bot failed $2.00")
	w.sound()
}

func TestAFinishThatIsRefusedStoresNoUsage(t *testing.T) {
	w := newWorld(t)
	key, claimID := w.claimed(board.NewTask{})
	for _, dollars := range []float64{-1, math.NaN(), 1e300} {
		try(w.FinishTask(ctx, w.bot, board.Finish{ClaimID: claimID, Status: board.Completed, Usage: costing(dollars)})).refused(t, board.Invalid, "cost_usd")
	}
	try(w.FinishTask(ctx, w.rival, board.Finish{Task: key, Status: board.Completed, Usage: costing(1)})).refused(t, board.Conflict)
	w.is(key, board.Working, "In progress")
	equal(t, w.get(key).Usage, usage.Usage{})
}

func TestDeletingATaskLowersItsParentsSumAndRefundsNoBudget(t *testing.T) {
	w := newWorld(t)
	w.setBudget(5)
	root := w.add()
	step, other := w.under(root), w.under(root)
	w.spend(w.bot, other, 1)
	w.spend(w.bot, w.under(step), 4)
	ok(t, w.DeleteTask(ctx, w.ana, step))
	equal(t, w.get(root).Usage.Cost, usage.Dollar)
	equal(t, w.budget().Spent, 5*usage.Dollar)
	try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: other})).refused(t, board.Conflict, "budget")
	w.sound()
}

func TestASpentBudgetStopsOnlyNewClaimsInItsProject(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "TWO"})
	w.setBudget(5)
	running, next := w.add(), w.add()
	mine := board.NewClaim{Task: running, Instance: "one"}
	claimID := try(w.ClaimTask(ctx, w.bot, mine)).must(t).ClaimID
	w.reportCost(claimID, 4.999999)
	w.spend(w.rival, next, 0.000001)

	try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: next})).refused(t, board.Conflict, "WEB has spent its monthly budget of $5.00", "April 1")
	elsewhere := w.create(board.NewTask{Project: "TWO"})
	for _, want := range []string{elsewhere, ""} {
		c := try(w.ClaimTask(ctx, w.bot, board.NewClaim{})).must(t)
		equal(t, c.Task.Key, want)
		same(t, pluck(c.SpentBudgets, func(b usage.Budget) string { return b.Project }), "WEB")
	}
	equal(t, try(w.ClaimTask(ctx, w.bot, mine)).must(t).ClaimID, claimID)
	w.finish(w.bot, board.Finish{ClaimID: claimID, Status: board.Completed, Usage: costing(8)})
	equal(t, w.budget().Spent, 8*usage.Dollar+1)

	waiting := held(w, func() (board.Claimed, error) { return w.ClaimTask(ctx, w.bot, board.NewClaim{Timeout: time.Minute}) })
	w.setBudget(0)
	equal(t, waiting().must(t).Task.Key, next)
}

func TestABudgetsMonthTurnsInTheProjectsZone(t *testing.T) {
	w := newWorld(t)
	w.setBudget(5)
	key := w.add()
	w.spend(w.bot, key, 5)
	// It is still February in Pago Pago, but what was counted in March stays there.
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "Pacific/Pago_Pago"}))
	equal(t, w.budget().Spent, 0)
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{TimeZone: "Asia/Kathmandu"}))
	april := time.Date(2027, time.March, 31, 18, 15, 0, 0, time.UTC)
	equal(t, w.budget().ResetsAt.UTC(), april)
	w.Clock.Advance(april.Sub(w.Clock.Now()) - time.Millisecond)
	try(w.ClaimTask(ctx, w.bot, board.NewClaim{Task: key})).refused(t, board.Conflict, "April 1")
	w.Clock.Advance(time.Millisecond)
	w.spend(w.bot, key, 1)

	s := try(w.Insights(ctx, w.bot, "WEB", 5)).must(t)
	equal(t, s.Budget.Spent, usage.Dollar)
	equal(t, s.Usage, usage.Totals{
		ThisMonth: usage.Usage{Cost: usage.Dollar}, LastMonth: usage.Usage{Cost: 5 * usage.Dollar}, AllTime: usage.Usage{Cost: 6 * usage.Dollar},
	})
	same(t, pluck(s.Weeks, func(p board.Period) usage.USD { return p.Usage.Cost / usage.Dollar }), 5, 0, 0, 0, 1)
	w.sound()
}

func TestAdminsAreToldOnceEachTimeABudgetIsSpent(t *testing.T) {
	w := newListeners(t)
	w.setBudget(5)
	_, claimID := w.claimed(board.NewTask{})
	w.reportCost(claimID, 4)
	w.told()
	w.reportCost(claimID, 6)
	w.told("ana budget_spent")
	w.reportCost(claimID, 7)
	w.setBudget(6)
	w.told()
	w.setBudget(10)
	w.reportCost(claimID, 10)
	w.told("ana budget_spent")
	w.setBudget(0)
	w.setBudget(1)
	w.told("ana budget_spent")
	feed := try(w.Events(ctx, w.bot, board.Feed{Project: "WEB"})).must(t)
	same(t, pluck(feed.Items, func(e board.TaskEvent) board.EventKind { return e.Kind }), board.EventCreated, board.EventClaimed)
}

func TestReportsThatRaceAreAllCountedAndTellTheAdminsOnce(t *testing.T) {
	w := newListeners(t)
	w.setBudget(3)
	root := w.add()
	var claims []string
	for range 8 {
		claims = append(claims, w.claim(w.bot, w.under(root)))
	}
	for _, r := range together(16, func(i int) (runs.Run, error) {
		return w.Runs.Describe(ctx, w.bot, claims[i%8], runs.Report{Usage: costing(float64(1 + i/8))})
	}) {
		r.must(t)
	}
	equal(t, w.get(root).Usage.Cost, 16*usage.Dollar)
	equal(t, w.budget().Spent, 16*usage.Dollar)
	w.told("ana budget_spent")
	w.sound()
}

func TestOnlyAdminsSetABudgetAndAStaleFormKeepsIt(t *testing.T) {
	w := newWorld(t)
	seen := try(w.ProjectSettings(ctx, w.ana, "WEB")).must(t)
	w.setBudget(5)
	for _, a := range []board.Actor{w.ben, w.bot} {
		refused(t, w.UpdateProject(ctx, a, "WEB", board.ProjectChange{Budget: new(usage.USD(0))}), board.Forbidden)
	}
	refused(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{Budget: new(-usage.Dollar)}), board.Invalid)
	refused(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{Budget: new(usage.Dollar), Seen: &seen}), board.Conflict)
	ok(t, w.UpdateProject(ctx, w.ana, "WEB", board.ProjectChange{Name: "Site", Budget: new(usage.USD(0)), Seen: &seen}))
	equal(t, w.budget().Limit, 5*usage.Dollar)
}

func TestSumsLeaveOutWhatTheReaderCannotSee(t *testing.T) {
	w := newWorld(t)
	w.Project(board.NewProject{Key: "HR"})
	w.spend(w.rival, w.create(board.NewTask{Project: "HR"}), 7)
	key := w.add()
	w.spend(w.rival, key, 1)
	w.spend(w.bot, w.add(), 2)
	w.setBudget(3)
	ok(t, w.Accounts.SetPrivate(ctx, w.ana, "HR", true))
	costs := func(a board.Actor) []string {
		return pluck(try(w.Assistants(ctx, a)).must(t), func(s board.Assistant) string { return s.Name + " " + s.Usage.ThisMonth.Cost.String() })
	}
	same(t, costs(w.ana), "bot $2.00", "rival $8.00")
	same(t, costs(w.ben), "rival $1.00")

	scoped := w.token(w.ana, account.NewToken{Assistant: "scoped", Scope: board.Scope{Task: key}})
	equal(t, try(w.Projects(ctx, scoped)).must(t)[0].Budget, usage.Budget{})
	equal(t, try(w.ClaimTask(ctx, scoped, board.NewClaim{})).must(t).SpentBudgets[0].Spent, 0)
	s := try(w.Insights(ctx, scoped, "WEB", 1)).must(t)
	equal(t, s.Whole.Usage.Cost+s.Usage.AllTime.Cost+s.Budget.Spent, 0)
}

func TestTheCheckFindsWrongSumsOfUsage(t *testing.T) {
	for fault, says := range map[string]string{
		`UPDATE task_usage SET cost = cost + 1 WHERE task_id = 1`: "WEB-1: Its stored usage",
		`DELETE FROM task_usage WHERE task_id = 2`:                "WEB-1, WEB-2: Its stored usage",
		`UPDATE project_usage SET day = '2020-01-01'`:             "WEB: Its usage by day",
		`UPDATE assistant_usage SET assistant_id = 1`:             "WEB: An assistant's stored usage",
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t)
			w.spend(w.bot, w.under(w.add()), 1)
			w.sound()
			try(w.file().ExecContext(ctx, fault)).must(t)
			contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), says)
		})
	}
}

func TestAnImportCountsEachRunInItsOwnMonthAndTellsNobody(t *testing.T) {
	w := newListeners(t)
	step := w.under(w.add())
	w.spend(w.bot, step, 7)
	w.Clock.Advance(31 * 24 * time.Hour)
	w.setBudget(2)
	w.spend(w.rival, step, 2)
	w.told("ana budget_spent")
	export := exported(t, w.Board.Board, "WEB")
	for range 2 {
		try(importExport(w.Board.Board, export, board.Import{Project: "COPY"})).must(t)
	}
	w.told()
	equal(t, w.get("COPY-1").Usage.Cost, 9*usage.Dollar)
	s := try(w.Insights(ctx, w.bot, "COPY", 1)).must(t)
	same(t, []usage.USD{s.Budget.Limit, s.Budget.Spent, s.Usage.LastMonth.Cost}, 2*usage.Dollar, 2*usage.Dollar, 7*usage.Dollar)
	w.sound()
}
