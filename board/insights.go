package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"docket/board/internal/ledger"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/usage"
	"docket/board/zone"
)

const maxWeeks = 52

// Insights is how a project's work has gone, week by week.
type Insights struct {
	// Project is its key.
	Project string
	// TimeZone is the project's, and that of each period's Start.
	TimeZone zone.Name
	// Weeks run from the start of Monday, oldest first. The last is the present one.
	Weeks []Period
	// Whole is all of those weeks together.
	Whole Period
	// OpenQuestions is the number that wait for a person now.
	OpenQuestions int
	// Budget is zero if the project has none.
	Budget usage.Budget
	// Assistants holds those that ever reported usage, the costliest this month first, and Usage is their sum.
	Assistants []AssistantUsage
	Usage      usage.Totals
}

// AssistantUsage is what one assistant reported in a project.
type AssistantUsage struct {
	Who
	usage.Totals
}

// Period holds the figures for a stretch of time.
type Period struct {
	Start time.Time
	// Ended counts the attempts that ended, by outcome, leaving out groups and tasks that only carry a question.
	Ended Counts
	// ToDone is the time from ready to done of those that were completed.
	ToDone Spread
	// Waited is the time that tasks spent with an open question, added up over the tasks.
	Waited Total
	// ToAnswer is how long the questions that were accepted or declined had been open.
	ToAnswer Spread
	// Usage is what assistants reported, also for tasks that were deleted since.
	Usage usage.Usage
}

// Total is a sum of times in milliseconds. A [time.Duration] would overflow at 292 years, which a thousand waiting tasks
// reach in four months.
type Total int64

// Hours is the total in hours.
func (t Total) Hours() float64 { return float64(t) / float64(time.Hour.Milliseconds()) }

// Spread sums up some times. Its percentiles are by nearest rank, so each is one of those times.
type Spread struct {
	Count       int
	Median, P90 time.Duration
}

// calendar sorts what happened into weeks.
type calendar struct {
	zone zone.Name
	// starts holds the start of each week, and then the end of the last. A change of daylight time makes a week longer or shorter.
	starts []store.Instant
	weeks  []tally
}

type tally struct {
	ended            Counts
	toDone, toAnswer []time.Duration
	waited           Total
	usage            usage.Usage
}

// questionWait is the time for which one question was open.
type questionWait struct {
	taskID   store.RowID
	from, to store.Instant
	state    QuestionState
}

// Insights measures a project's latest weeks, up to 52, within the actor's scope.
func (b *Board) Insights(ctx context.Context, a Actor, project string, weeks int) (Insights, error) {
	return inTxResult(ctx, b, a, store.LongRead, func(tx *tx) (Insights, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return Insights{}, err
		}
		if weeks < 1 || weeks > maxWeeks {
			return Insights{}, Invalid.Errorf("Insights cover 1 to %d weeks.", maxWeeks)
		}
		c := newCalendar(tx.Now, p.TimeZone, weeks)
		if err := tx.tallyOutcomes(p, c); err != nil {
			return Insights{}, err
		}
		open, err := tx.tallyWaits(p, c)
		if err != nil {
			return Insights{}, err
		}
		// The sums of usage are the whole project's, so a token for one task gets none.
		seesUsage := tx.Me.TaskID == 0
		if seesUsage {
			if err := tx.tallyUsage(p, c); err != nil {
				return Insights{}, err
			}
		}
		s := c.insights()
		s.Project, s.TimeZone, s.OpenQuestions = p.Key, p.TimeZone, open
		if seesUsage {
			err = tx.addMonthlyUsage(&s, p)
		}
		return s, err
	})
}

func newCalendar(now store.Instant, z zone.Name, weeks int) calendar {
	today := z.Day(now.Time())
	sinceMonday := (int(today.Weekday()) + 6) % 7
	firstMonday := today.AddDate(0, 0, -sinceMonday-7*(weeks-1))
	c := calendar{zone: z, weeks: make([]tally, weeks)}
	for i := range weeks + 1 {
		c.starts = append(c.starts, store.InstantOf(z.StartOf(firstMonday.AddDate(0, 0, 7*i))))
	}
	for i := range c.weeks {
		c.weeks[i].ended = Counts{}
	}
	return c
}

func (c calendar) startOf(i int) time.Time { return c.starts[i].Time().In(c.zone.Location()) }

// weekOf returns the tally of the week that holds at. A time in the future, from a clock that ran ahead, counts in the
// present week.
func (c calendar) weekOf(at store.Instant) *tally {
	begun, _ := slices.BinarySearch(c.starts[1:len(c.weeks)], at+1) // how many later weeks had begun by then
	return &c.weeks[begun]
}

func (c calendar) insights() (s Insights) {
	whole := tally{ended: Counts{}}
	for i, w := range c.weeks {
		s.Weeks = append(s.Weeks, w.period(c.startOf(i)))
		for status, n := range w.ended {
			whole.ended[status] += n
		}
		whole.toDone, whole.toAnswer = append(whole.toDone, w.toDone...), append(whole.toAnswer, w.toAnswer...)
		whole.waited += w.waited
		whole.usage = whole.usage.Plus(w.usage)
	}
	s.Whole = whole.period(c.startOf(0))
	return s
}

func (t tally) period(start time.Time) Period {
	return Period{Start: start, Ended: t.ended, ToDone: spreadOf(t.toDone), Waited: t.waited, ToAnswer: spreadOf(t.toAnswer), Usage: t.usage}
}

func spreadOf(times []time.Duration) Spread {
	if len(times) == 0 {
		return Spread{}
	}
	slices.Sort(times)
	percentile := func(p int) time.Duration { return times[(len(times)*p+99)/100-1] }
	return Spread{Count: len(times), Median: percentile(50), P90: percentile(90)}
}

// countedIn is the project whose insights count the task's outcome. It is zero for a group, which would count its subtasks'
// work twice, and for a task that only carries a question.
func (t *task) countedIn() store.RowID {
	if t.group || t.questionOnly {
		return 0
	}
	return t.project.ID
}

func (tx *tx) tallyOutcomes(p *project, c calendar) error {
	var w sqldb.Where
	w.And(`counted_in = ? AND at >= ?`, p.ID, c.starts[0])
	if tx.Me.TaskID != 0 {
		w.And(`task_id IN (SELECT task_id FROM lineage WHERE ancestor_id = ?)`, tx.Me.TaskID)
	}
	_, err := sqldb.All(tx.SQL, func(r sqldb.Row) (none struct{}, err error) {
		var status Status
		var at, readyAt store.Instant
		if err := r.Scan(&status, &at, &readyAt); err != nil {
			return none, err
		}
		t := c.weekOf(at)
		t.ended[status]++
		if status == Completed && readyAt != 0 {
			t.toDone = append(t.toDone, max(0, at.Since(readyAt)))
		}
		return none, nil
	}, `SELECT status, at, ready_at FROM outcomes`+w.String(), w.Args...)
	return err
}

func (tx *tx) tallyUsage(p *project, c calendar) error {
	days, err := ledger.Days(tx.Tx, p.ProjectRow, c.startOf(0))
	for _, day := range days {
		week := c.weekOf(store.InstantOf(c.zone.StartOf(day.Date)))
		week.usage = week.usage.Plus(day.Usage)
	}
	return err
}

// addMonthlyUsage fills in the budget, and the usage by assistant.
func (tx *tx) addMonthlyUsage(s *Insights, p *project) error {
	totals, err := ledger.ByAssistant(tx.Tx, p.ID)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(totals)) {
		who, err := tx.Who(id)
		if err != nil {
			return err
		}
		s.Assistants, s.Usage = append(s.Assistants, AssistantUsage{*who, totals[id]}), s.Usage.Plus(totals[id])
	}
	slices.SortStableFunc(s.Assistants, func(a, b AssistantUsage) int {
		return cmp.Or(cmp.Compare(b.ThisMonth.Cost, a.ThisMonth.Cost), cmp.Compare(b.AllTime.Cost, a.AllTime.Cost))
	})
	s.Budget, err = ledger.BudgetOf(tx.Tx, p.ProjectRow)
	return err
}

// tallyWaits adds the times that questions were open to the calendar. It returns the number that are still open.
func (tx *tx) tallyWaits(p *project, c calendar) (open int, err error) {
	waits, err := tx.questionWaits(p, c.starts[0])
	slices.SortFunc(waits, func(a, b questionWait) int {
		return cmp.Or(cmp.Compare(a.taskID, b.taskID), cmp.Compare(a.from, b.from))
	})
	// Time in which a task had two questions open counts once, so each wait is counted from where the task's earlier ones ended.
	var counted questionWait
	for _, q := range waits {
		switch q.state {
		case Unanswered:
			open++
		case Accepted, Declined:
			t := c.weekOf(q.to)
			t.toAnswer = append(t.toAnswer, max(0, q.to.Since(q.from)))
		}
		if q.taskID != counted.taskID {
			counted = questionWait{taskID: q.taskID}
		}
		c.addWait(max(q.from, counted.to), q.to)
		counted.to = max(counted.to, q.to)
	}
	return open, err
}

func (tx *tx) questionWaits(p *project, since store.Instant) ([]questionWait, error) {
	w := tx.ofTasks("q.task_id", []store.RowID{p.ID})
	w.And(`q.ended_at IS NULL OR q.ended_at >= ?`, since)
	return sqldb.All(tx.SQL, func(r sqldb.Row) (q questionWait, err error) {
		var expiresAt store.Instant
		err = r.Scan(&q.taskID, &q.from, &q.to, &expiresAt, &q.state)
		switch q.state {
		case Unanswered:
			q.to = tx.Now
		case Expired:
			q.to = expiresAt // it may have been closed much later, by a server that was down
		}
		return q, err
	}, `SELECT q.task_id, q.asked_at, q.ended_at, q.expires_at, q.state FROM questions q`+w.String(), w.Args...)
}

// addWait gives each week the part of a wait that fell in it.
func (c calendar) addWait(from, to store.Instant) {
	for i := range c.weeks {
		c.weeks[i].waited += Total(max(0, min(to, c.starts[i+1])-max(from, c.starts[i])))
	}
}
