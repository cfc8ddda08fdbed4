package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"docket/board"
)

func TestConcurrentApprovalsEditsAndChangesOfPolicyAndRoleAreLinearizable(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, f fleet) {
		var panels []*panel
		for i, project := range projects {
			panels = append(panels, newPanel(t, f, project, 100*(i+1)))
		}
		seen := map[string]int{}
		// Calls that happened not to meet would prove nothing, so the rounds go on until each pair has.
		wanted := []string{"approved by several", "approve met approve", "approve met edit", "approve met decline", "approve met set the policy", "approve met make a viewer"}
		rounds, enough := 0, effort(40, 500)
		for ; rounds < enough || slices.ContainsFunc(wanted, func(what string) bool { return seen[what] == 0 }); rounds++ {
			if rounds == enough+300 {
				t.Fatalf("too few calls met: %v", seen)
			}
			var running sync.WaitGroup
			for _, p := range panels {
				p.reset()
			}
			for _, p := range panels {
				p.start(&running)
			}
			running.Wait()
			for _, p := range panels {
				p.judge(seen)
			}
		}
		t.Logf("%d histories: %v", rounds*len(projects), seen)
		f.run("check")
	})
}

// panel is a project's voters, its admin and its assistant, spread over the nodes, and the history of their present approval.
type panel struct {
	t       *testing.T
	project string
	voters  []voter
	admin   voter
	asker   racer

	task, question string
	began          time.Time
	mu             sync.Mutex
	history        []porcupine.Operation
}

type voter struct {
	person
	name string
	dice *rand.Rand
}

func (v voter) email() string { return strings.ToLower(v.name) + "@example.com" }

func newPanel(t *testing.T, f fleet, project string, stream int) *panel {
	join := func(i int, role board.Role) voter {
		v := voter{newPerson(t, f.nodes[i%len(f.nodes)].server), project + strconv.Itoa(i), dice(stream + i)}
		f.run("user", "add", v.email(), "--name", v.name, "--role", string(role), "--password-stdin")
		v.submit("/login", url.Values{"email": {v.email()}, "password": {password}})
		v.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		return v
	}
	p := &panel{t: t, project: project, admin: join(voterCount, board.Admin)}
	for i := range voterCount {
		p.voters = append(p.voters, join(i, board.Member))
	}
	p.asker = racer{script{f.nodes[len(f.nodes)-1].url(), f.token("asker")}, "asker", dice(stream + voterCount + 1)}
	return p
}

// reset makes things as [firstBallot] has them, with a new question.
func (p *panel) reset() {
	for i := range p.voters {
		p.administer(ballotMove{kind: promoting, who: 1 << i})
	}
	p.administer(ballotMove{kind: settingPolicy, needed: firstBallot.needed, who: firstBallot.named})
	asked := p.asker.do(p.t, apiCall{path: "/questions", body: object{
		"project": p.project, "kind": "approval", "prompt": "Deploy?", "exact_action": firstText, "editable": true,
	}})
	p.task, p.question, p.began, p.history = asked.Task.Key, asked.Question.ID, time.Now(), nil
}

func (p *panel) start(running *sync.WaitGroup) {
	for i, v := range p.voters {
		running.Go(func() {
			for range 2 {
				kind := oneOf(v.dice, approving, approving, approving, approving, approving, approving, editing, editing, editing, declining)
				p.answer(v, ballotMove{kind: kind, who: 1 << i, edit: fmt.Sprintf("deploy-%x", v.dice.Uint64())})
			}
		})
	}
	running.Go(func() {
		d := p.admin.dice
		for range movesEach {
			m := ballotMove{kind: oneOf(d, settingPolicy, settingPolicy, demoting, demoting, promoting), who: 1 << d.IntN(2), needed: oneOf(d, 1, 2, 3, 3)}
			if m.kind == settingPolicy {
				m.who = allVoters &^ oneOf(d, 0, m.who)
			}
			p.administer(m)
		}
	})
	running.Go(func() {
		for range 2 * movesEach {
			p.call(oneOf(p.asker.dice, append(slices.Repeat([]moveKind{reading}, 30), cancelling)...))
		}
	})
}

func (p *panel) record(m ballotMove, call func() ballotEffect) ballotEffect {
	from := time.Since(p.began)
	effect := call()
	till := time.Since(p.began)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.history = append(p.history, porcupine.Operation{Input: m, Output: effect, Call: int64(from), Return: int64(till)})
	return effect
}

func (p *panel) post(by voter, m ballotMove, path string, form url.Values) {
	p.record(m, func() ballotEffect {
		reply, err := by.http.PostForm(by.site+path, form)
		if err != nil {
			p.t.Error(err)
			return ballotEffect{}
		}
		defer reply.Body.Close()
		page := must(io.ReadAll(reply.Body))
		if !slices.Contains([]int{http.StatusSeeOther, http.StatusBadRequest, http.StatusForbidden, http.StatusConflict}, reply.StatusCode) {
			p.t.Errorf("%s: HTTP %d\n%s", path, reply.StatusCode, page)
		}
		return ballotEffect{refused: reply.StatusCode != http.StatusSeeOther}
	})
}

var (
	textOnPage   = regexp.MustCompile(`name="exact_action"[^>]*>\s*([^<]*)<`)
	textIDOnPage = regexp.MustCompile(`name="shown" value="([^"]*)"`)
	policyOnPage = regexp.MustCompile(`name="seen_policy" value="([^"]*)"`)
)

func foundIn(page string, pattern *regexp.Regexp, otherwise string) string {
	if m := pattern.FindStringSubmatch(page); m != nil {
		return m[1]
	}
	return otherwise
}

// answer reads the question's page and sends its form. If it has none, it sends that of the question as it was asked.
func (p *panel) answer(by voter, m ballotMove) {
	page := by.open("/q/" + p.question)
	m.saw = foundIn(page, textOnPage, firstText)
	form := url.Values{"decision": {"accept"}, "exact_action": {m.saw}, "shown": {foundIn(page, textIDOnPage, "")}, "note": {"Because"}}
	if m.kind == editing {
		form["exact_action"], form["editing"] = []string{m.edit}, []string{"on"}
	}
	if m.kind == declining {
		form.Set("decision", "decline")
	}
	p.post(by, m, "/q/"+p.question, form)
}

func (p *panel) administer(m ballotMove) {
	var emails []string
	for i, v := range p.voters {
		if m.who&(1<<i) != 0 {
			emails = append(emails, v.email())
		}
	}
	if m.kind == settingPolicy {
		path := "/p/" + p.project + "/settings/approvals"
		p.post(p.admin, m, path, url.Values{"needed": {strconv.Itoa(m.needed)}, "approver": emails, "seen_policy": {foundIn(p.admin.open(path), policyOnPage, "")}})
		return
	}
	role := map[moveKind]board.Role{demoting: board.Viewer, promoting: board.Member}[m.kind]
	p.post(p.admin, m, "/people/role", url.Values{"email": emails, "role": {string(role)}, "confirmed": {"yes"}})
}

// call has the assistant read its question, or cancel its task.
func (p *panel) call(kind moveKind) ballotEffect {
	return p.record(ballotMove{kind: kind}, func() (e ballotEffect) {
		if kind == cancelling {
			p.asker.do(p.t, apiCall{path: "/tasks/" + p.task + "/cancel", body: object{"reason": "Over"}})
			return e
		}
		q := p.asker.do(p.t, apiCall{path: "/questions/" + p.question}).Question
		switch e.state = q.State; q.State {
		case board.Unanswered:
			e.needed = q.ApprovalsNeeded
		case board.Accepted:
			e.approved = q.Answer.ExactAction
		default:
			return e
		}
		for _, a := range q.Approvals {
			e.agreed |= 1 << slices.IndexFunc(p.voters, func(v voter) bool { return v.name == a.By })
		}
		return e
	})
}

// judge ends the test unless some order of the moves, one at a time and each within its call, gives the same replies.
// It adds to seen what the history held.
func (p *panel) judge(seen map[string]int) {
	last := p.call(reading)
	p.call(cancelling)
	if verdict := porcupine.CheckOperationsTimeout(ballotModel, p.history, patience); verdict != porcupine.Ok {
		for _, o := range p.history {
			p.t.Logf("%v to %v: %+v gave %+v", time.Duration(o.Call), time.Duration(o.Return), o.Input, o.Output)
		}
		p.t.Fatalf("with -seed %d, the history of %s is not linearizable: %s", *seed, p.task, verdict)
	}
	seen["calls"] += len(p.history)
	if seen["ended "+string(last.state)]++; last.state == board.Accepted && last.agreed.size() > 1 {
		seen["approved by several"]++
	}
	for i, a := range p.history {
		for j, b := range p.history {
			if i != j && a.Input.(ballotMove).kind == approving && !a.Output.(ballotEffect).refused && a.Call < b.Return && b.Call < a.Return {
				seen["approve met "+string(b.Input.(ballotMove).kind)]++
			}
		}
	}
}
