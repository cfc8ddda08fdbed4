// Package boardtest opens real boards for tests, on a clock that the test moves.
//
// [New] gives each test a database of its own: a temporary SQLite file, or a PostgreSQL database under [AgainOnPostgres]. The methods
// of [Board] then add people, projects and assistants.
package boardtest

import (
	"cmp"
	"database/sql"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/board"
	"docket/board/account"
)

// Password is the password of every person that a [Board] makes.
const Password = "correct horse battery"

// cheapHashes saves time in tests, which hash hundreds of passwords.
var cheapHashes = account.PasswordCost{MemoryKiB: 8, Passes: 1}

// Clock stands still until it is moved.
type Clock struct{ elapsed atomic.Int64 }

// Now is the clock's time, which starts on a fixed Monday morning.
func (c *Clock) Now() time.Time {
	return time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// Board is a serving board in a database of its own. The methods added here fail the test on any error.
type Board struct {
	*board.Board
	Clock *Clock
	Path  string

	t       testing.TB
	options board.Options

	// These are set by the first call of contentHash.
	hashing sync.Once
	hasher  *sql.DB
	hashAll string
}

// New opens an empty board, and closes it when the test ends. It sets o's Serving and Now, and Path if that is empty.
// Unless o says otherwise there is no sweep, so deadlines are settled only by the calls that meet them.
func New(t testing.TB, o board.Options) *Board {
	t.Helper()
	if o.Path == "" {
		o.Path = newPath(t)
	}
	b := &Board{Clock: new(Clock), Path: o.Path, t: t}
	o.Serving, o.Now, o.SweepEvery = true, b.Clock.Now, cmp.Or(o.SweepEvery, time.Hour)
	o.PasswordCost = cmp.Or(o.PasswordCost, cheapHashes)
	b.options = o
	b.open()
	t.Cleanup(func() { b.check(b.Close()) })
	return b
}

func (b *Board) open() {
	b.t.Helper()
	var err error
	b.Board, err = board.Open(b.t.Context(), b.options)
	b.check(err)
}

// Restart closes the board, moves the clock on by downtime, and opens it again.
func (b *Board) Restart(downtime time.Duration) {
	b.t.Helper()
	b.check(b.Close())
	b.Clock.Advance(downtime)
	b.open()
}

func (b *Board) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("boardtest: %v (%v)", err, board.ErrorOf(err).Unwrap())
	}
}

// Person is somebody who is signed in.
type Person struct {
	board.Actor
	Email string
	// Session and Proof are the two secrets of a [account.Session].
	Session, Proof string
}

// Person makes an account, with an address like ana@example.com for Ana, and signs it in.
func (b *Board) Person(name string, role board.Role) Person {
	b.t.Helper()
	ctx, email := b.t.Context(), strings.ToLower(name)+"@example.com"
	b.check(b.Accounts.AddPerson(ctx, board.Operator(), account.NewPerson{Email: email, Name: name, Role: role, Password: Password}))
	session, err := b.Accounts.SignIn(ctx, account.Credentials{Email: email, Password: Password})
	b.check(err)
	actor, err := b.Accounts.ActorForSession(ctx, session.Secret)
	b.check(err)
	return Person{actor, email, session.Secret, session.Proof}
}

// Project makes a project, which is named for its key unless n has a name.
func (b *Board) Project(n board.NewProject) {
	b.t.Helper()
	n.Name = cmp.Or(n.Name, n.Key)
	_, err := b.AddProject(b.t.Context(), board.Operator(), n)
	b.check(err)
}

// Assistant is an assistant with its token.
type Assistant struct {
	board.Actor
	Token string
}

// Assistant makes a token for one of the owner's assistants.
func (b *Board) Assistant(owner Person, n account.NewToken) Assistant {
	b.t.Helper()
	token, err := b.Accounts.AddToken(b.t.Context(), owner.Actor, n)
	b.check(err)
	actor, err := b.Accounts.ActorForToken(b.t.Context(), token, board.Scope{})
	b.check(err)
	return Assistant{actor, token}
}
