// Package board is Docket's model: every rule, every access check and all SQL.
//
// An operation is a method of [Board] that is one transaction, made on behalf of an [Actor]. It checks access, validates,
// writes, records its events and wakes waiters after the commit. A refusal is an [*Error] and changes nothing.
// Whatever lies outside the actor's scope is [NotFound], exactly as if it did not exist.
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
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/wake"
	"docket/board/notify"
	"docket/board/submission"
	"docket/migrations"
)

// Options says how to open a board.
type Options struct {
	// Path is the SQLite file, which is made if it is missing, or a postgres:// address.
	Path string
	// Serving is set by a server and not by a command run beside one. Only a server lapses claims,
	// and it first gives every holder a full period, since nobody could renew while it was down.
	Serving bool
	// Exclusive refuses a SQLite file that another program has open, and keeps others out until the board is closed.
	Exclusive bool
	// SweepEvery is how often a server looks for deadlines that no call has met. The default is a second.
	SweepEvery time.Duration
	// RateLimit is the number of requests a second that [account.Service.CheckRateLimit] allows each token. Zero allows any.
	RateLimit int
	// MaxWaits is the most waits and streams that are held at once, of which one assistant or person gets three quarters.
	// Past it, a call that would have to wait is [RateLimited]. Zero allows any.
	MaxWaits int
	// HandleTTL is how long a handle lasts unless it is polled. The default is 30 days.
	HandleTTL time.Duration
	// SignOn says whom single sign-on lets in, and whether passwords still work.
	SignOn account.SignOn
	// PasswordCost is how slow new password hashes are. The default is 19 MiB and two passes.
	PasswordCost account.PasswordCost
	// Now is the clock. The default is [time.Now], or on PostgreSQL the database's, so that nodes need not agree.
	// A leap of the default clock is downtime. A leap of this one is time that has passed with the server running.
	Now func() time.Time
	// Logger hears of faults in background work. The default is [slog.Default].
	Logger *slog.Logger
}

// Board is an open database with Docket's rules around it. It is safe for concurrent use.
type Board struct {
	Accounts      *account.Service
	Notifications *notify.Service
	Submissions   *submission.Service

	store  *store.Store
	pulses wake.Limiter          // for live pages, hundreds of which one change can wake
	stats  atomic.Pointer[Stats] // the latest, for callers that shared its query

	handleTTL time.Duration
	polls      rateCounter
	// staleLog is set while SQLite's log may hold something that was deleted.
	staleLog atomic.Bool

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
		handleTTL: cmp.Or(o.HandleTTL, defaultHandleTTL), pulses: wake.NewLimiter(1),
	}
	b.store = &store.Store{
		DB: db, Clock: clock, Uptime: store.NewUptime(clock), Waits: wake.NewHub(o.MaxWaits), Log: cmp.Or(o.Logger, slog.Default()),
		Serving: o.Serving, NewHooks: b.newHooks, SettleDeadlines: b.settleDeadlines,
	}
	b.Accounts, b.Notifications, b.Submissions = account.New(b.store, accounts), notify.New(b.store), submission.New(b.store)
	if o.Serving {
		// A server that starts during an import, or on a full disk, can still read.
		b.store.Uptime.RecordOutage()
		b.staleLog.Store(true) // it may have been killed just after a deletion
		if err := b.creditDowntime(ctx); err != nil && !sqldb.Down(err) {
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

// Drain makes every wait, now and from now on, return as if its time were up, so that a server can stop promptly.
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

// Written counts the operations that this process has written, and the commits that they shared. It does not need the database.
func (b *Board) Written() (writes, commits int64) { return b.store.DB.Written() }

// Describe names the database at an [Options.Path], without its password.
func Describe(path string) string { return sqldb.Describe(path) }

// Exists is false if there is no board at an [Options.Path], so that [Open] would make one.
func Exists(ctx context.Context, path string) bool {
	if IsPostgres(path) {
		return !sqldb.Blank(ctx, path)
	}
	info, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist) && (err != nil || info.Size() > 0)
}

// IsPostgres tells whether an [Options.Path] is PostgreSQL's.
func IsPostgres(path string) bool { return sqldb.IsPostgres(path) }

// Load counts the waits and streams that this process holds. It does not need the database.
func (b *Board) Load() Load { return b.store.Waits.Load() }
