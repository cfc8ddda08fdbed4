package board_test

import (
	"maps"
	"slices"

	"docket/board"
	approvals "docket/board/approval"
)

// This file is the oracle for policies. It keeps its own record of the calls that succeeded, and reads neither the
// stored policies nor the stored approvals.

// ballot is what the test knows of an open approval or review.
type ballot struct {
	project string
	kind    board.QuestionKind
	// owner is the person who asked, or who owns the assistant that did. It is empty if the board asked.
	owner string
	// to is whom the asker, or an admin who readdressed it, named.
	to       []string
	editable bool
	// texts has each text that it has had. The last is the present one.
	texts []shownText
	// agreed has those who approved the present text. The value is false if anything since could have cost them that
	// approval, such as a spell as a viewer: the board may then count it again or not.
	agreed map[string]bool
	// signed has those whose latest approval came with their passkey.
	signed map[string]bool
}

// shownText is a text as a page showed it.
type shownText struct{ id, text string }

func (b *ballot) present() shownText { return b.texts[len(b.texts)-1] }

// vote is an answer that is on its way.
type vote struct {
	board.NewAnswer
	// saw is the text that its giver had before them.
	saw string
	// signed is set if it comes with their passkey's assertion.
	signed bool
}

// text is the text that its giver means to approve.
func (v vote) text() string {
	if v.ExactAction != nil {
		return *v.ExactAction
	}
	return v.saw
}

// account gives the player who is this person, as they last signed in.
func (g *game) account(name string) *player {
	all := keep(g.players, func(p *player) bool { return !p.assistant && p.name == name })
	return all[len(all)-1]
}

// mayApprove is the rule for whose approval counts.
func (g *game) mayApprove(name string, b *ballot) bool {
	p, policy := g.account(name), g.policies[b.project]
	return !p.dead && !p.readOnly && p.seesProject(b.project) &&
		(len(policy.Approvers) == 0 || slices.Contains(policy.Approvers, name)) &&
		(len(b.to) == 0 || slices.Contains(b.to, name)) &&
		(!policy.NotOwn || name != b.owner)
}

// surelyMayApprove leaves out the cases in which the board may be stricter: a review also has those who did its work, and
// the project's reviewers.
func (g *game) surelyMayApprove(name string, b *ballot) bool {
	policy := g.policies[b.project]
	doubtful := policy.NotOwn && (b.kind == board.Review || b.owner == "") || b.kind == board.Review && g.hasHadReviewers[b.project]
	return policy.IsSet() && !doubtful && g.mayApprove(name, b)
}

// counted gives the approvals that may count now, and those that must.
func (g *game) counted(b *ballot) (may, must []string) {
	may = keep(slices.Sorted(maps.Keys(b.agreed)), func(name string) bool {
		return g.mayApprove(name, b) && (b.signed[name] || !g.policies[b.project].Passkey)
	})
	return may, keep(may, func(name string) bool { return b.agreed[name] && g.surelyMayApprove(name, b) })
}

// checkPolicies holds the rules of policies for one step. p is nil if only time passed.
func (g *game) checkPolicies(before *stored, p *player) {
	if g.vote != nil {
		g.countVote(p, *g.vote)
	}
	for _, q := range g.now.questions {
		if was := before.question(q.id); q.kind.IsDecision() && (was == nil || was.state == board.Unanswered) {
			g.checkBallot(q)
		}
	}
	for _, was := range before.tasks {
		r := g.now.byKey[was.key]
		if r == nil || !g.policies[r.project].IsSet() || !was.isReviewed() {
			continue
		}
		g.require(r.isReviewed(), "under a policy nobody turns a review off", r)
		if r.status == board.Completed && !was.ended {
			passed := slices.ContainsFunc(was.open, func(q *questionRow) bool {
				return q.kind == board.Review && g.now.question(q.id).state == board.Accepted
			})
			g.require(passed, "under a policy nobody completes a task past its review", r)
			g.reach("completed by a policy's review")
		}
	}
}

// countVote records an answer that the board took.
func (g *game) countVote(p *player, v vote) {
	b := g.ballots[v.Question]
	if b == nil {
		return
	}
	g.require(!p.assistant, "no token decides", p.name)
	g.require(!g.policies[b.project].IsSet() || g.mayApprove(p.name, b), "only an approver answers under a policy", p.name)
	if v.Decline {
		g.require(g.now.question(v.Question).state == board.Declined, "one decline ends a question", v)
		return
	}
	if v.text() != b.present().text {
		g.require(v.text() != v.saw, "nobody approves a text that has since been edited", v)
		g.require(b.editable, "only an editable text is edited", v)
		if len(b.agreed) > 0 {
			g.reach("an edit voided approvals")
		}
		b.texts, b.agreed = append(b.texts, shownText{text: v.text()}), map[string]bool{}
	}
	g.require(v.signed || !g.policies[b.project].Passkey, "a passkey policy takes no approval without one", v)
	b.agreed[p.name], b.signed[p.name] = true, v.signed
}

// checkBallot compares a question that is new, or was open before this step, with the test's record.
func (g *game) checkBallot(row *questionRow) {
	q, err := g.Question(ctx, board.Operator(), row.id)
	noError(g.t, err)
	b := g.ballots[q.ID]
	if b == nil {
		b = g.newBallot(row, q)
	}
	policy, voted := g.policies[b.project], g.vote != nil && g.vote.Question == q.ID
	for name := range b.agreed {
		b.agreed[name] = b.agreed[name] && g.surelyMayApprove(name, b)
	}
	may, must := g.counted(b)
	switch {
	case q.State == board.Accepted:
		g.require(voted && !g.vote.Decline, "only a person's approval approves", q)
		g.require(q.Answer.ExactAction == b.present().text, "what is approved is the text that was agreed to", q)
		g.require(len(may) >= policy.Needed, "enough of the right people approved this text", []any{policy, b, q})
		g.require(!policy.Passkey || q.Answer.Passkey, "a passkey policy is met only with passkeys", q)
		g.noteApproved(policy, b, may)
	case q.State != board.Unanswered && policy.IsSet() && len(may) > 0:
		g.reach("partly approved, then " + string(q.State))
	case q.State == board.Unanswered:
		g.require(q.ApprovalsNeeded == policy.Needed, "the present policy governs an open question", q)
		g.require(!voted || len(must) < policy.Needed, "enough approvals approve", q)
		g.followText(b, q)
		listed := pluck(q.Approvals, func(a approvals.Approval) string { return a.By.Name })
		g.require(isSubset(must, listed) && isSubset(listed, may) && len(listed) <= len(may), "the approvals shown are those that count", []any{may, must, q})
		if len(may) < len(b.agreed) {
			g.reach("an approval stopped counting")
		}
	}
}

func (g *game) newBallot(row *questionRow, q board.Question) *ballot {
	b := &ballot{project: q.Project, kind: q.Kind, editable: q.Editable, texts: []shownText{{text: q.ExactAction}}, agreed: map[string]bool{}, signed: map[string]bool{}}
	if i := slices.IndexFunc(g.players, func(p *player) bool { return p.name == row.askedBy }); i >= 0 {
		b.owner = g.players[i].owner
	}
	g.ballots[q.ID] = b
	return b
}

// followText checks an open question's text, and notes its id.
func (g *game) followText(b *ballot, q board.Question) {
	g.require(q.PresentText() == b.present().text, "the next approver is shown the latest text", q)
	b.texts[len(b.texts)-1].id = q.TextID
}

func (g *game) noteApproved(policy approvals.NewPolicy, b *ballot, by []string) {
	if policy.Needed < 2 {
		return
	}
	g.reach("approved by several")
	g.approvedBySeveral = true
	if policy.Passkey {
		g.reach("approved by several with passkeys")
	}
	if len(by) > 2 {
		g.reach("approved by three")
	}
	if len(b.texts) > 1 {
		g.reach("an edit approved by several")
	}
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}
