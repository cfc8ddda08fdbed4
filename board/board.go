// Package board holds Docket's rules for projects, tasks, claims and questions, with their access checks and SQL.
// The web pages, the APIs and the command line only translate requests into its operations.
//
// An operation is a method of [Board] that runs as one transaction on behalf of an [Actor]. It checks access, validates,
// writes, records its events, and wakes waiters after the commit. A refusal is an [*Error] and changes nothing.
// Whatever lies outside the actor's scope is [NotFound], exactly as if it did not exist.
//
// An operation opens a tx (tx.go), finds a task, changes it, and calls record and save. Saving works out the task's status,
// column and readiness again (readiness.go). Lower-case types such as task and question are rows; the show functions
// turn them into the exported types that callers get, such as [Task] and [Question].
//
// Files are named for what a user does. Start with comment.go, a small operation from end to end, and task.go. Then follow
// a task through create.go, claim.go, ask.go, answer.go and finish.go. Waiting is in wait.go and handle.go, and
// check.go lists what must always be true of the stored data.
//
// People and tokens are in package [account], and notifications in [notify]. All three stand on [store], which has the
// transaction, the caller's rights and the event log.
package board

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"docket/board/account"
	"docket/board/decision"
	"docket/board/githubhook"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/reference"
	"docket/board/runs"
	"docket/board/savedview"
	"docket/board/schedule"
	"docket/board/standing"
	"docket/board/submission"
	"docket/board/template"
	"docket/board/watch"
	"docket/migrations"
)

// Options says how to open a board.
type Options struct {
	// Path is the SQLite file, which is made if it is missing, or a postgres:// address.
	Path string
	// Serving is set by a server, and not by a command that runs beside one. Only a server lets claims lapse. At
	// startup it gives every claim a full lease, since nobody could renew while it was down.
	Serving bool
	// Exclusive refuses a SQLite file that another program has open, and keeps others out until the board is closed.
	Exclusive bool
	// SweepEvery is how often a server checks in the background for expired claims and questions. The default is a second.
	SweepEvery time.Duration
	// StepSize is the most tasks that one step of a large change takes. Only tests set it.
	StepSize int
	// RateLimit is the number of requests a second that [account.Service.CheckRateLimit] allows each token. Zero allows any.
	RateLimit int
	// MaxWaits limits the waits and streams that are open at once. One assistant or person may use three quarters of
	// them. Past the limit, a call that would have to wait is [RateLimited]. Zero allows any.
	MaxWaits int
	// HandleTTL is how long a handle lasts unless it is polled. The default is 30 days.
	HandleTTL time.Duration
	// LogTTL is how long a run's log is kept after the run has ended. The default is 30 days.
	LogTTL time.Duration
	// SignOn says whom single sign-on lets in, and whether passwords still work.
	SignOn account.SignOn
	// PasswordCost is how slow new password hashes are. The default is 19 MiB and two passes.
	PasswordCost account.PasswordCost
	// Now is the clock. The default is [time.Now], or on PostgreSQL the database's, so that nodes need not agree. A
	// jump in the default clock counts as downtime, which extends claims. A jump in this one does not, so a test can
	// use it to make claims lapse.
	Now func() time.Time
	// Logger receives errors from background work. The default is [slog.Default].
	Logger *slog.Logger
}

// Board is an open database with Docket's rules around it. It is safe for concurrent use.
type Board struct {
	// Accounts manages people, sessions and tokens.
	Accounts *account.Service
	// Notifications manages notification channels and delivers their messages.
	Notifications *notify.Service
	Submissions   *submission.Service
	// Runs keeps each claim as a record, with its log.
	Runs *runs.Service
	// Decisions is the audit record of approvals and reviews.
	Decisions *decision.Service
	// References finds the tasks that texts name by their keys, and where a task is mentioned.
	References *reference.Service
	// GitHub manages projects' GitHub webhooks, and takes their deliveries.
	GitHub *githubhook.Service
	// Watches keeps who watches which task, and their news of it.
	Watches *watch.Service
	// Permissions lists and revokes standing permissions.
	Permissions *standing.Service
	// Schedules manages the times at which templates start by themselves.
	Schedules *schedule.Service
	// Templates lists, edits and removes templates. [Board.SaveTemplate] makes one, and [Board.StartTemplate] starts it.
	Templates *template.Service
	// Views keeps saved views of boards and lists.
	Views *savedview.Service

	store       *store.Store
	liveLimiter wake.Limiter          // limits the queries of live pages, since one change can wake hundreds
	stats       atomic.Pointer[Stats] // the latest result, which concurrent callers of Stats share

	uploads   *uploads
	handleTTL time.Duration
	polls     rateCounter
	// hasDeletedData is set while SQLite's log or search index may still hold deleted data. See overwriteDeleted.
	hasDeletedData atomic.Bool
	stepSize       int

	stop       func()
	background sync.WaitGroup
}

// Open opens the database and migrates it. Its errors are sentences for whoever runs the program.
func Open(ctx context.Context, o Options) (*Board, error) {
	if o.Now != nil {
		return openWithClock(ctx, o, store.NewClock(o.Now, false))
	}
	return openWithClock(ctx, o, store.NewClock(time.Now, IsPostgres(o.Path)))
}

func openWithClock(ctx context.Context, o Options, clock *store.Clock) (*Board, error) {
	accounts := account.Options{SignOn: o.SignOn, RateLimit: o.RateLimit, PasswordCost: o.PasswordCost}
	if err := accounts.Check(); err != nil {
		return nil, err
	}
	open := sqldb.Open
	if o.Exclusive && !IsPostgres(o.Path) {
		open = sqldb.OpenExclusive
	}
	db, err := open(ctx, o.Path, migrations.Files)
	if err != nil {
		return nil, err
	}
	b := &Board{
		stepSize:  o.StepSize,
		handleTTL: cmp.Or(o.HandleTTL, defaultHandleTTL), liveLimiter: wake.NewLimiter(1), uploads: newUploads(),
	}
	b.store = &store.Store{
		DB: db, Clock: clock, Uptime: store.NewUptime(clock), Waits: wake.NewHub(o.MaxWaits), Log: cmp.Or(o.Logger, slog.Default()),
		Serving: o.Serving, NewHooks: b.newHooks, SettleDeadlines: b.settleDeadlines,
	}
	b.Accounts, b.Notifications, b.Submissions = account.New(b.store, accounts), notify.New(b.store), submission.New(b.store)
	b.Permissions = standing.New(b.store)
	b.Templates = template.New(b.store, checkSteps)
	b.Views = savedview.New(b.store, viewRules)
	b.Watches = watch.New(b.store)
	b.Runs = runs.New(b.store, o.LogTTL)
	b.References = reference.New(b.store)
	b.Decisions = decision.New(b.store)
	b.GitHub = githubhook.New(b.store)
	b.Schedules = schedule.New(b.store, checkScheduledStart)
	if o.Serving {
		// The time before startup is downtime. If it cannot be credited now, as during an import or on a full disk,
		// the server starts anyway, so that it can serve reads.
		b.store.Uptime.RecordOutage()
		b.hasDeletedData.Store(true) // the last server may have been killed just after a deletion
		err := b.creditDowntime(ctx)
		if err == nil {
			err = b.repeatUnsentMessages(ctx, 0)
		}
		if err != nil && !sqldb.Down(err) {
			_ = db.Close()
			return nil, err
		}
	}
	ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	if db.Postgres() {
		b.store.Broadcast(ctx, &b.background)
	}
	if o.Serving && o.Now == nil {
		b.store.Uptime.Watch()
		b.background.Go(func() { b.runHeartbeat(ctx) })
	}
	if o.Serving {
		b.background.Go(func() { b.runSweeps(context.WithoutCancel(ctx), cmp.Or(o.SweepEvery, time.Second)) })
	}
	return b, nil
}

// Drain makes every present and future wait return as if it had timed out, so that a server can stop promptly.
func (b *Board) Drain() {
	b.store.Waits.Drain()
}

// Close stops background work and closes the database.
func (b *Board) Close() error {
	b.store.Waits.Drain()
	b.stop()
	b.background.Wait()
	return b.store.DB.Close()
}

// Now is the time on the board's clock.
func (b *Board) Now() time.Time {
	return b.store.Clock.Now()
}

// Written counts this process's write operations, and the commits that they were grouped into. It does not need the database.
func (b *Board) Written() (writes, commits int64) { return b.store.DB.Written() }

// Describe names the database at an [Options.Path], without its password.
func Describe(path string) string { return sqldb.Describe(path) }

// Exists reports whether there may be a board at an [Options.Path]. If it is false, [Open] would make a new one.
func Exists(ctx context.Context, path string) bool {
	if IsPostgres(path) {
		return !sqldb.Blank(ctx, path)
	}
	info, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist) && (err != nil || info.Size() > 0)
}

// IsPostgres reports whether an [Options.Path] is a PostgreSQL address.
func IsPostgres(path string) bool { return sqldb.IsPostgres(path) }

// Load counts the waits and streams that this process holds. It does not need the database.
func (b *Board) Load() Load { return b.store.Waits.Load() }
