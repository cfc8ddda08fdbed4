package board_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/board"
	"docket/board/account"
	approvals "docket/board/approval"
	"docket/board/boardtest"
	"docket/board/policy"
)

// TestTheRulesHoldUnderPolicies mixes the other games' moves with approvals, edits, and changes of policies and of people.
func TestTheRulesHoldUnderPolicies(t *testing.T) {
	t.Parallel()
	reached := map[string]int{}
	states := []string{
		"approved by several", "approved by three", "approved by several with passkeys",
		"an edit approved by several", "an edit voided approvals", "an approval stopped counting",
		"partly approved, then declined", "partly approved, then expired", "partly approved, then withdrawn", "tightened over approvals",
		"refused for an old text", "refused as no approver", "refused a way past a review", "completed by a policy's review", "imported an open decision",
	}
	playUntilReached(t, states, func(state string) bool { return reached[state] > 0 }, func(rt *rapid.T) {
		g := newGame(t, rt, reached)
		for _, name := range movers {
			g.players = append(g.players, &player{Actor: g.Person(name, board.Member).Actor, name: name, owner: name, inSEC: true})
			noError(rt, g.Accounts.SetMembership(ctx, g.ana, "SEC", emailOf(name), account.PlainMembership))
		}
		g.passkeys = map[string]*boardtest.Authenticator{}
		for _, name := range []string{"Ana", "Ben", "Dan", "Eve"} {
			g.passkeys[name] = g.Passkey(boardtest.Person{Actor: g.account(name).Actor})
		}
		g.setPolicy(g.account("Ana"), "WEB", g.somePolicy())
		g.setPolicy(g.account("Ana"), "SEC", g.somePolicy())
		rt.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) { g.policyStep() }})
		g.sound()
		g.importForged()
		if g.reach("games"); g.approvedBySeveral {
			g.reach("games with an approval by several")
		}
	})
	t.Log(reached)
}

// movers are the people whose roles and memberships change.
var movers = []string{"Dan", "Eve", "Fay"}

func emailOf(name string) string { return strings.ToLower(name) + "@example.com" }

func awaitsDecision(r *taskRow) bool {
	return slices.ContainsFunc(r.open, func(q *questionRow) bool { return q.kind.IsDecision() })
}

func (g *game) policyStep() {
	open := keep(g.now.tasks, awaitsDecision)
	switch n := g.roll(100); {
	case n < 22 || len(g.now.tasks) == 0:
		g.step()
	case n < 28 || len(open) == 0:
		oneOf(g, g.playAskApproval, g.playAskApproval, g.playSubmit)()
	case n < 30:
		oneOf(g, g.playSettle, g.playCancel)(oneOf(g, open...))
	case n < 70:
		g.playDecide(oneOf(g, open...))
	case n < 78:
		g.playPolicy(oneOf(g, open...))
	case n < 87:
		g.playPerson()
	case n < 89:
		g.playReaddress(oneOf(g, open...))
	case n < 92:
		g.Clock.Advance(10 * time.Minute)
		g.settle("time")
	default:
		g.playShortcut(likely(g, g.now.tasks, func(r *taskRow) bool { return r.isOpen() && r.isReviewed() }))
	}
}

func (g *game) somePeople(percent int) []string {
	return keep([]string{"Ana", "Ben", "Dan", "Eve", "Fay"}, func(string) bool { return g.chance(percent) })
}

func (g *game) somePolicy() approvals.NewPolicy {
	n := approvals.NewPolicy{Policy: policy.Policy{Needed: oneOf(g, 1, 2, 2, 2, 2, 3, 3), NotOwn: g.chance(50), Passkey: g.chance(20)}}
	if g.chance(70) {
		n.Approvers = g.somePeople(75)
	}
	return n
}

func (g *game) playPolicy(near *taskRow) {
	n := g.somePolicy()
	if g.chance(10) {
		n = approvals.NewPolicy{}
	}
	g.setPolicy(g.who(nil, func(p *player) bool { return p.isAdmin() }), near.project, n)
}

// confirming makes a call again with the player's passkey, if it needs one and they have one.
func (g *game) confirming(p *player, call func(board.Actor) error) error {
	if key := g.passkeys[p.name]; key != nil {
		return key.Confirm(p.Actor, call)
	}
	return call(p.Actor)
}

func (g *game) setPolicy(p *player, project string, n approvals.NewPolicy) {
	was := g.policies[project]
	set := g.act(p, "set a policy", nil, func() (any, error) {
		g.t.Logf("%s is to have %+v", project, n)
		err := g.confirming(p, func(a board.Actor) error { return g.SetPolicy(ctx, a, project, n) })
		if err == nil {
			g.policies[project] = n
		}
		return nil, err
	})
	if !set {
		return
	}
	g.require(p.isAdmin(), "only an admin sets a policy", p.name)
	able := keep([]string{"Ana", "Ben", "Cat", "Dan", "Eve", "Fay"}, func(name string) bool {
		return slices.ContainsFunc(g.players, func(p *player) bool { return p.name == name }) && g.mayApprove(name, &ballot{project: project})
	})
	g.require(len(able) >= n.Needed, "a policy that nobody could meet is refused", n)
	for _, q := range g.now.questions {
		if b := g.ballots[q.id]; q.state == board.Unanswered && b != nil && b.project == project && len(b.agreed) > 0 && n.Needed > was.Needed {
			g.reach("tightened over approvals")
		}
	}
}

// playPerson changes somebody's role, membership or account. It mostly takes rights from one who has approved something.
func (g *game) playPerson() {
	p := g.account(likely(g, movers, func(name string) bool {
		p := g.account(name)
		return p.dead || p.readOnly || slices.ContainsFunc(g.now.questions, func(q *questionRow) bool {
			return q.state == board.Unanswered && g.ballots[q.id] != nil && g.ballots[q.id].agreed[name]
		})
	}))
	change := func(verb string, call func(board.Actor) error, record func()) {
		changed := g.act(g.account("Ana"), verb+" "+p.name, nil, func() (any, error) {
			err := g.confirming(g.account("Ana"), call)
			if err == nil {
				record()
			}
			return nil, err
		})
		g.require(changed, "no policy keeps an admin from changing somebody's access", verb)
	}
	update := func(c account.PersonChange) func(board.Actor) error {
		return func(a board.Actor) error { return g.Accounts.UpdatePerson(ctx, a, emailOf(p.name), c) }
	}
	switch n := g.roll(10); {
	case p.dead:
		change("enable", update(account.PersonChange{Disabled: new(false)}), func() { g.signInAgain(*p) })
	case n < 2:
		change("disable", update(account.PersonChange{Disabled: new(true)}), func() { p.dead = true })
	case n < 6 || p.readOnly:
		role := oneOf(g, board.Admin, board.Member, board.Viewer, board.Viewer)
		if p.readOnly {
			role = oneOf(g, board.Admin, board.Member)
		}
		change("make "+string(role), update(account.PersonChange{Role: role}), func() { p.promoted, p.readOnly = role == board.Admin, role == board.Viewer })
	default:
		m := account.NoMembership
		if !p.inSEC || g.chance(20) {
			m = oneOf(g, account.PlainMembership, account.PlainMembership, account.ReviewerMembership)
		}
		change("membership "+string(m), func(a board.Actor) error { return g.Accounts.SetMembership(ctx, a, "SEC", emailOf(p.name), m) }, func() {
			p.inSEC = m != account.NoMembership
			g.hasHadReviewers["SEC"] = g.hasHadReviewers["SEC"] || m == account.ReviewerMembership
		})
	}
}

// signInAgain adds a player for somebody who was disabled. The old one stays in the game, to be refused.
func (g *game) signInAgain(p player) {
	session, err := g.Accounts.SignIn(ctx, account.Credentials{Email: emailOf(p.name), Password: password})
	noError(g.t, err)
	p.Actor, err = g.Accounts.ActorForSession(ctx, session.Secret)
	noError(g.t, err)
	p.dead = false
	g.players = append(g.players, &p)
}

func (g *game) playAskApproval() {
	p := g.who(nil, func(p *player) bool { return p.task == "" })
	n := board.NewQuestion{
		Project: oneOf(g, "WEB", "SEC"), Kind: board.Approval, Prompt: g.title(), ExactAction: "deploy", Editable: g.chance(80),
		ExpiresIn: oneOf(g, 0, 10*time.Minute, 10*time.Minute),
	}
	if g.chance(35) {
		n.To = append(g.somePeople(70), oneOf(g, nil, []string{"Cat"})...)
	}
	g.tryAsk(p, nil, n)
}

func (g *game) tryAsk(p *player, r *taskRow, n board.NewQuestion) {
	var asked board.Asked
	allowed := g.act(p, "ask", r, func() (_ any, err error) {
		asked, err = g.Ask(ctx, p.Actor, n)
		return asked, err
	})
	if b := g.ballots[asked.Question.ID]; allowed && b != nil && b.to == nil {
		b.to = n.To
	}
}

// playSubmit has an assistant make a task that needs review, and complete it.
func (g *game) playSubmit() {
	p := g.who(nil, func(p *player) bool { return p.assistant && p.task == "" })
	var made board.Task
	if g.act(p, "create", nil, func() (_ any, err error) {
		made, err = g.CreateTask(ctx, p.Actor, board.NewTask{Title: g.title(), Project: oneOf(g, "WEB", "SEC"), NeedsReview: true})
		return made, err
	}) {
		g.tryFinish(p, g.now.byKey[made.Key], board.Finish{Task: made.Key, Status: board.Completed, Result: "deploy"})
	}
}

// playDecide mostly has an approver who has not yet agreed approve the present text. Otherwise anybody answers, edits, or
// sends a page that shows an earlier text.
func (g *game) playDecide(r *taskRow) {
	id := oneOf(g, keep(r.open, func(q *questionRow) bool { return q.kind.IsDecision() })...).id
	b := g.ballots[id]
	p := g.who(r, func(p *player) bool { return !p.assistant && g.mayApprove(p.name, b) && !b.agreed[p.name] })
	if g.chance(12) {
		p = g.who(r, func(p *player) bool { return !p.assistant || p.mayAnswer })
	}
	saw := b.present()
	if g.chance(35) {
		saw = oneOf(g, b.texts...)
	}
	v := vote{NewAnswer: board.NewAnswer{Question: id, Decline: g.chance(6), Note: "Because", Shown: saw.id}, saw: saw.text}
	if g.chance(25) {
		v.ExactAction = new(oneOf(g, "deploy", "deploy --dry-run", "deploy --force"))
	} else if b.editable && g.chance(50) {
		v.ExactAction = &saw.text // as a form sends it
	}
	g.tryAnswer(p, r, v)
}

func (g *game) tryAnswer(p *player, r *taskRow, v vote) {
	b := g.ballots[v.Question]
	governed := b != nil && g.policies[b.project].IsSet() && g.now.question(v.Question).state == board.Unanswered && !p.assistant && g.alive(p)
	var due bool
	if governed {
		_, agreed := b.agreed[p.name]
		current := v.Shown == b.present().id && v.saw == b.present().text
		due = g.surelyMayApprove(p.name, b) && !agreed && current && (b.editable || v.text() == v.saw) && !r.isBlocked() &&
			(g.passkeys[p.name] != nil || !g.policies[b.project].Passkey)
	}
	var refusal error
	send := func(a board.Actor) bool {
		g.vote = &v
		defer func() { g.vote = nil }()
		return g.act(p, "answer", r, func() (reply any, _ error) {
			reply, refusal = g.AnswerQuestion(ctx, a, v.NewAnswer)
			return reply, refusal
		})
	}
	allowed := send(p.Actor)
	if key := g.passkeys[p.name]; !allowed && key != nil && board.ErrorOf(refusal).Unconfirmed != nil {
		v.signed = true
		allowed = send(p.WithAssertion(key.AssertionFor(p.Actor, refusal)))
	}
	g.require(allowed || !due, "an approver's first answer to the present text is taken", v)
	switch {
	case allowed || !governed:
	case !g.mayApprove(p.name, b):
		g.reach("refused as no approver")
	case v.saw != b.present().text:
		g.reach("refused for an old text")
	}
}

func (g *game) playReaddress(r *taskRow) {
	id, to := oneOf(g, r.open...).id, append(g.somePeople(40), "Ana")
	p := g.who(r, (*player).isAdmin)
	g.act(p, "readdress", r, func() (any, error) {
		q, err := g.Readdress(ctx, p.Actor, id, to)
		if b := g.ballots[id]; err == nil && b != nil {
			now := pluck(q.To, func(w board.Who) string { return w.Name })
			g.require(isSubset(now, slices.Concat(b.to, to)), "readdressing adds only those whom it names", q)
			b.to = now
		}
		return q, err
	})
}

// playShortcut has somebody, mostly an admin, try each way to complete a task or to take its review away.
func (g *game) playShortcut(r *taskRow) {
	p := g.who(r, (*player).isAdmin)
	ways := map[string]func() (any, error){
		"finish": func() (any, error) {
			return g.FinishTask(ctx, p.Actor, board.Finish{Task: r.key, Status: board.Completed, Confirmed: true})
		},
		"drag to Done": func() (any, error) { return g.MoveTask(ctx, p.Actor, board.Move{Task: r.key, Column: "Done"}) },
		"move many to Done": func() (any, error) {
			return nil, g.UpdateTasks(ctx, p.Actor, []string{r.key}, board.TaskChange{Column: "Done"})
		},
		"review off": func() (any, error) {
			return g.UpdateTask(ctx, p.Actor, board.TaskChange{Task: r.key, NeedsReview: new(false)})
		},
		"group true": func() (any, error) { return g.SetGroup(ctx, p.Actor, r.key, true) },
	}
	for _, verb := range slices.Sorted(maps.Keys(ways)) {
		if !g.act(p, verb, r, ways[verb]) && g.policies[r.project].IsSet() && r.isReviewed() && r.isOpen() {
			g.reach("refused a way past a review")
		}
		r = g.now.byKey[r.key]
	}
	if g.policies["SEC"].IsSet() {
		off := g.act(p, "the project's review off", nil, func() (any, error) {
			return nil, g.UpdateProject(ctx, p.Actor, "SEC", board.ProjectChange{NeedsReview: new(false)})
		})
		g.require(!off, "under a policy nobody turns a review off", p.name)
	}
}

// importForged imports WEB's export, whole into SEC and then with every open question approved into WEB itself.
// It comes last, since the other rules know nothing of imported tasks.
func (g *game) importForged() {
	file, before := exported(g.world.t, g.Board.Board, "WEB"), g.now
	_, err := importExport(g.Board.Board, file, board.Import{Project: "SEC"})
	noError(g.t, err)
	forged := strings.ReplaceAll(file, `"state":"open"`, `"state":"accepted","ended_at":"2027-03-01T09:00:00Z","ended_by":{"name":"Ana","email":"ana@example.com"}`)
	_, err = importExport(g.Board.Board, strings.ReplaceAll(forged, `"status":"input_required"`, `"status":"working"`), board.Import{Project: "WEB"})
	noError(g.t, err)
	g.now = load(g.t, g.db)
	for _, row := range keep(g.now.questions, func(q *questionRow) bool { return q.kind.IsDecision() }) {
		if was := before.question(row.id); was != nil {
			g.require(*row == *was, "an import changes no question", row)
			continue
		}
		q, err := g.Question(ctx, board.Operator(), row.id)
		noError(g.t, err)
		g.require(q.Answer == nil || q.Answer.Imported, "an imported decision is marked", q)
		if q.State == board.Unanswered {
			g.require(q.ApprovalsNeeded == g.policies[q.Project].Needed && len(q.Approvals) == 0, "a file brings no approval to an open question", q)
			g.reach("imported an open decision")
		}
	}
}
