package board_test

import (
	"database/sql"
	"slices"

	"pgregory.net/rapid"

	"docket/board"
)

type messageRow struct {
	id, task, to string
	seen         int64
}

func (s *stored) loadMessages(t *rapid.T, db *sql.DB) {
	eachRow(t, db, withKeys+`SELECT c.public_id, k.key, `+nameIn("m.assistant_id")+`, COALESCE(m.seen_at, 0)
		FROM messages m JOIN comments c ON c.id = m.comment_id JOIN k ON k.id = c.task_id ORDER BY c.id`, func(scan func(...any)) {
		var m messageRow
		scan(&m.id, &m.task, &m.to, &m.seen)
		s.messages = append(s.messages, m)
	})
}

// playMessage sends a task's holder a message. Some assistant may then read the task, and must get exactly its own.
func (g *game) playMessage(r *taskRow) {
	if !r.isHeld() {
		return
	}
	from := g.who(r, person)
	g.act(from, "message", r, func() (any, error) {
		c, _, err := g.AddComment(ctx, from.Actor, board.NewComment{Task: r.key, Body: g.title(), To: r.holder})
		return c, err
	})
	if g.chance(65) {
		return
	}
	p, _ := g.worker(r)
	var got []board.Message
	read := g.act(p, "read", r, func() (_ any, err error) {
		got, err = g.Messages(ctx, p.Actor, r.key)
		return got, err
	})
	if !read {
		return
	}
	want := keep(g.now.messages, func(m messageRow) bool { return m.task == r.key && m.to == p.name && m.seen == 0 })
	g.require(slices.Equal(messageIDs(got), pluck(want, func(m messageRow) string { return m.id })), "an assistant gets its unseen messages", got)
	g.collect(p, r, got)
}

func (g *game) collect(p *player, r *taskRow, messages []board.Message) {
	if ids := collectable(messages); len(ids) > 0 {
		g.act(p, "collect", r, func() (any, error) { return nil, g.CollectMessages(ctx, p.Actor, ids) })
	}
}

// checkMessages holds the rules about what one step may do with messages. p is nil if only time passed.
func (g *game) checkMessages(before *stored, p *player, verb string) {
	for _, was := range before.messages {
		r := g.now.byKey[was.task]
		if r == nil {
			continue
		}
		i := slices.IndexFunc(g.now.messages, func(m messageRow) bool { return m.id == was.id && m.to == was.to })
		g.require(i >= 0, "a message goes only with its task", was)
		if m := g.now.messages[i]; m != was {
			g.require(was.seen == 0 && verb == "collect" && p.name == m.to, "only its assistant marks a message as seen, and once", m)
			g.require(r.lastEvent > before.byKey[m.task].lastEvent, "every change has its event", m)
			g.reach("message seen")
		}
		if was.seen == 0 && r.status == board.Completed && !before.byKey[r.key].ended {
			g.require(p == nil || p.name != was.to || r.outcomes[r.attempt-1].by != was.to, "no assistant completes past its unseen message", r)
		}
	}
}
