package board_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
	approvals "docket/board/approval"
	"docket/board/boardtest"
)

// usualGames is false if a flag asks for others.
var usualGames bool

// seedGames makes every property test repeatable.
func seedGames() {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "16", "rapid.steps": "120", "rapid.nofailfile": "true"}
	flag.Parse()
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	usualGames = len(defaults) == 4
}

// playUntilReached plays the usual games, and then others until each of the states has been reached, since games that stay shallow
// would hold any rule. Any change to the moves deals every game anew, so a fixed number of games would miss a rare state by chance.
func playUntilReached(t *testing.T, states []string, isReached func(state string) bool, play func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, play)
	const extraRounds = 10
	for round := 1; usualGames && round <= extraRounds; round++ {
		if states = slices.DeleteFunc(states, isReached); len(states) == 0 {
			return
		}
		t.Logf("playing on for %q", states)
		var failed bool // rapid then plays the game again to shrink it
		rapid.Check(t, func(rt *rapid.T) {
			if states = slices.DeleteFunc(states, isReached); len(states) == 0 && !failed {
				return
			}
			defer func() { failed = failed || rt.Failed() }()
			for range round { // every round has the same seeds, and this makes other games of them
				die.Draw(rt, "skipped")
			}
			play(rt)
		})
	}
	if states = slices.DeleteFunc(states, isReached); usualGames && len(states) > 0 {
		t.Errorf("no game reached %q", states)
	}
}

// TestTheRulesHoldWhateverAnybodyDoes plays the same games each time. To search further, run for instance
//
//	go test ./board -run TheRulesHold -rapid.seed=0 -rapid.checks=500
func TestTheRulesHoldWhateverAnybodyDoes(t *testing.T) {
	t.Parallel()
	reached := map[string]int{}
	states := []string{
		"ancestor reopened", "approval accepted", "approval expired", "cancel request, then cancelled", "cancel request, then completed",
		"claim's token", "forced", "group completed", "group failed", "handle read after a reopen", "out of scope", "refused as claim_lost", "relayed",
		"message seen", "refused for a message", "finish deferred", "deferred finish applied", "deferred finish lost",
		"retried", "retry steps",
		"several claimed at once", "an item refused beside one that stood",
		"review accepted", "review declined", "the board's approval declined", "the board's review accepted",
		"start template",
		"moved by a person", "moved by an assistant", "moved by a task's token", "moved under a newer task", "moved into a token's scope",
		"moved out of a token's scope", "moved while claimed", "a guard refused a move", "place", "send",
		"delegate", "follow up", "cancel over A2A", "delegation ended",
	}
	playUntilReached(t, states, func(state string) bool { return reached[state] > 0 }, func(rt *rapid.T) {
		g := newGame(t, rt, reached)
		rt.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) { g.step() }})
		g.sound()
	})
	t.Logf("changes of parent: %d of %d moved a task", reached["moved"], reached["tried to move"])
	if usualGames && reached["moved"]*3 < reached["tried to move"] {
		t.Errorf("only %d of %d changes of parent moved a task", reached["moved"], reached["tried to move"])
	}
}

// player is an actor with what the test knows of its rights.
type player struct {
	board.Actor
	name, owner                    string
	assistant, readOnly, mayAnswer bool
	project, task                  string
	// claims are those that its token dies with.
	claims []string
	dead   bool
	// promoted and inSEC are for people who became admins or members of SEC during the game.
	promoted, inSEC bool
}

func (p *player) isAdmin() bool { return p.name == "Ana" || p.promoted }

// seesProject knows that SEC is private, and that Ben is a member. Ana is the admin.
func (p *player) seesProject(key string) bool {
	return (key != "SEC" || p.owner == "Ana" || p.owner == "Ben" || p.promoted || p.inSEC) && (p.project == "" || p.project == key)
}

func (p *player) sees(r *taskRow) bool {
	return p.seesProject(r.project) && (p.task == "" || slices.ContainsFunc(r.line(), func(a *taskRow) bool { return a.key == p.task }))
}

// game is one random run on a board of its own.
type game struct {
	*world
	t       *rapid.T
	db      *sql.DB
	now     *stored
	players []*player
	owners  map[string]board.Actor

	watcher board.Actor
	watches map[string]*watch
	sent    map[string]*sentTask // by key

	policies        map[string]approvals.NewPolicy
	ballots         map[string]*ballot
	hasHadReviewers map[string]bool
	passkeys        map[string]*boardtest.Authenticator
	// vote is set during a call that answers.
	vote              *vote
	approvedBySeveral bool

	revoked, usedKeys map[string]bool
	oldClaims         []string
	titles            int
	reached           map[string]int
}

func newGame(outer *testing.T, t *rapid.T, reached map[string]int) *game {
	w := openWorld(outer, board.Options{HandleTTL: 1000 * 24 * time.Hour})
	g := &game{world: w, t: t, db: w.file(), revoked: map[string]bool{}, usedKeys: map[string]bool{}, reached: reached, sent: map[string]*sentTask{}}
	g.policies, g.ballots, g.hasHadReviewers = map[string]approvals.NewPolicy{}, map[string]*ballot{}, map[string]bool{}
	// Now and not when the whole test ends, since a long search would run out of files.
	t.Cleanup(func() { noError(t, errors.Join(g.db.Close(), g.Close())) })
	w.Project(board.NewProject{Key: "SEC", Private: true, NeedsReview: true})
	noError(t, w.Accounts.SetMembership(ctx, w.ana, "SEC", "ben@example.com", account.PlainMembership))
	g.owners = map[string]board.Actor{"Ana": w.ana, "Ben": w.ben, "Cat": w.Person("Cat", board.Member).Actor, "Vic": w.Person("Vic", board.Viewer).Actor}
	for _, name := range []string{"Ana", "Ben", "Cat", "Vic"} {
		g.players = append(g.players, &player{Actor: g.owners[name], name: name, owner: name, readOnly: name == "Vic"})
	}
	epic := w.create(board.NewTask{Title: g.title(), Parent: w.create(board.NewTask{Title: g.title()})})
	for _, p := range []player{
		{name: "bot", owner: "Ana", mayAnswer: true}, {name: "rival", owner: "Ben"}, {name: "cats", owner: "Cat", mayAnswer: true},
		{name: "inside", owner: "Ben", project: "SEC"}, {name: "bot", owner: "Ana", project: "WEB"},
		{name: "scoped", owner: "Ana", task: epic}, {name: "reader", owner: "Ana", readOnly: true},
	} {
		g.enrol(p)
	}
	g.watcher, g.watches = w.token(w.ana, account.NewToken{Assistant: "watcher"}), map[string]*watch{}
	g.now = load(t, g.db)
	return g
}

func (g *game) enrol(p player) {
	p.assistant, p.dead, g.revoked[p.name] = true, false, false
	p.Actor = g.token(g.owners[p.owner], account.NewToken{
		Assistant: p.name, Scope: board.Scope{Project: p.project, Task: p.task}, ReadOnly: p.readOnly, MayAnswer: p.mayAnswer,
	})
	g.players = append(g.players, &p)
}

func (g *game) alive(p *player) bool {
	for _, claim := range p.claims {
		if !slices.ContainsFunc(g.now.tasks, func(r *taskRow) bool { return r.claim == claim }) {
			return false
		}
	}
	return !p.dead && (p.task == "" || g.now.byKey[p.task] != nil)
}

// title is unlike any other, and is no part of any other, so that a leak can be found by searching a reply.
func (g *game) title() string {
	g.titles++
	return fmt.Sprintf("title%dx", g.titles)
}

func (g *game) millis() int64      { return g.Clock.Now().UnixMilli() }
func (g *game) reach(state string) { g.reached[state]++ }

// act makes one call about a task, which may be nil, and checks all that must be true after it.
func (g *game) act(p *player, verb string, about *taskRow, call func() (any, error)) bool {
	version, err := commits(g.db)
	noError(g.t, err)
	reply, refusal := call()
	if about != nil {
		g.t.Logf("%s (scope %q) on %s: %s: %v", p.name, p.project+p.task, about.key, verb, refusal)
	} else {
		g.t.Logf("%s (scope %q): %s: %v", p.name, p.project+p.task, verb, refusal)
	}
	g.require(g.alive(p) != errors.Is(refusal, board.ErrCredential), "a credential works until it is ended", p.name)
	hidden := about != nil && !p.sees(about)
	if refusal == nil {
		g.require(!hidden && (!p.readOnly || verb == "read" || verb == "collect"), "nobody acts beyond their rights", p.name)
		g.reach(verb)
		g.observe(p, verb)
		g.checkReply(p, reply)
		return true
	}
	e := board.ErrorOf(refusal)
	g.require(e.Code != board.Unavailable, "every refusal has a reason", e.Unwrap())
	after, err := commits(g.db)
	noError(g.t, err)
	g.require(after == version, "a refusal changes nothing", refusal)
	// Those who could not make this call on any task are told so first.
	if hidden && g.alive(p) && !p.readOnly && (p.assistant || verb != "claim") {
		g.require(e.Code == board.NotFound, "what is out of scope is not found", refusal)
		g.reach("out of scope")
	}
	g.reach("refused as " + string(e.Code))
	return false
}

func (g *game) observe(p *player, verb string) {
	before := g.now
	g.now = load(g.t, g.db)
	g.checkState()
	g.checkStep(before, p, verb)
	g.checkMessages(before, p, verb)
	g.checkDeferred(before, p, verb)
	g.checkPolicies(before, p)
	g.checkHandles()
}
