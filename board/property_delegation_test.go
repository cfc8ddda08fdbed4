package board_test

import (
	"docket/board"
	"docket/board/delegation"
)

// sentTask is a task that was sent over A2A, as its sender last saw it.
type sentTask struct {
	sender string
	seen   delegation.View
}

var allParts = delegation.Parts{History: delegation.MaxHistory, Artifacts: true}

func saying(text string) delegation.Message {
	return delegation.Message{ID: text, Parts: []delegation.Part{{Kind: delegation.TextPart, Text: text}}}
}

func (g *game) playDelegate(near *taskRow) {
	p := g.who(near, assistant)
	if !p.assistant { // the endpoint takes only tokens
		return
	}
	var v delegation.View
	if g.act(p, "delegate", nil, func() (_ any, err error) {
		v, err = g.Delegate(ctx, p.Actor, delegation.Send{Project: near.project, Message: saying(g.title())}, allParts)
		return v, err
	}) {
		g.require(v.Status.State == delegation.Submitted, "a new task is submitted", v)
		g.sent[v.Key] = &sentTask{p.name, v}
	}
}

// playFollowUp has somebody, mostly the sender, get a task over A2A and then send it a message or cancel it.
func (g *game) playFollowUp(r *taskRow) {
	s := g.sent[r.key]
	if s == nil {
		return
	}
	p, id := g.who(r, func(p *player) bool { return p.name == s.sender }), s.seen.ID
	call := func(verb string, do func() (delegation.View, error)) bool {
		var v delegation.View
		allowed := g.act(p, verb, r, func() (_ any, err error) {
			v, err = do()
			return v, err
		})
		if allowed {
			g.require(p.name == s.sender, "only its sender reaches a task over A2A", p.name)
			g.checkDelegation(g.now.byKey[r.key], s.seen.Status.State, v.Status)
			s.seen = v
		}
		return allowed
	}
	if !call("read", func() (delegation.View, error) { return g.Delegation(ctx, p.Actor, id, allParts) }) {
		return
	}
	wasOpen := !s.seen.Status.State.Ended()
	var allowed bool
	if !r.isHeld() && g.chance(25) { // cancelling a held task would wait for its holder
		allowed = call("cancel over A2A", func() (delegation.View, error) { return g.CancelDelegation(ctx, p.Actor, id) })
		g.require(!allowed || s.seen.Status.State == delegation.Cancelled, "a free task is cancelled at once", s.seen)
	} else {
		send := delegation.Send{Project: r.project, Task: id, Message: saying(g.title())}
		allowed = call("follow up", func() (delegation.View, error) { return g.Delegate(ctx, p.Actor, send, allParts) })
	}
	g.require(wasOpen || !allowed, "an ended delegation takes nothing more", s.seen)
}

func (g *game) checkDelegation(r *taskRow, was delegation.State, now delegation.Status) {
	switch {
	case was.Ended():
		g.require(now.State == was, "a delegation's end is final", now)
	case now.State.Ended():
		g.reach("delegation ended")
	default:
		g.require(!r.ended, "a delegation ends with its task", now)
		g.require(was == delegation.Submitted || now.State != delegation.Submitted, "a started task is never submitted again", now)
	}
	g.require(now.Question == nil || !board.QuestionKind(now.Question.Kind).IsDecision(), "no decision is offered over A2A", now)
}
