package board_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/board"
	"docket/board/tasklink"
)

func (w *world) links(key string) []string {
	w.t.Helper()
	return pluck(w.get(key).Links, func(l tasklink.Link) string { return l.URL })
}

func someLinks(n int) (links []string) {
	for i := range n {
		links = append(links, fmt.Sprintf("https://example.com/%d", i))
	}
	return links
}

func TestLinksAreAddedAndRemovedWithTheirHistory(t *testing.T) {
	w := newWorld(t)
	const design, spec = "https://example.com/design?a=1&b=2#top", "http://wiki/한글"
	key := w.create(board.NewTask{Links: []string{" " + design + "\n", design}})
	change := board.TaskChange{Task: key, AddLinks: []string{spec}, RemoveLinks: []string{design, "https://example.com/never"}}
	w.update(w.bot, change)
	w.unchanged(func() { w.update(w.bot, change) })
	same(t, w.links(key), spec)
	same(t, pluck(w.history(w.ana, key)[:3], func(e board.Event) string { return e.Before + ">" + e.After }), ">"+spec, design+">", ">"+design)

	w.update(w.ana, board.TaskChange{Task: key, AddLinks: []string{design}})
	same(t, try(w.ListTasks(ctx, w.ana, board.TaskFilter{})).must(t).Items[0].Links, tasklink.Link{URL: design}, tasklink.Link{URL: spec})
	ok(t, w.DeleteTask(ctx, w.ana, key))
	var rows int
	ok(t, w.file().QueryRow(`SELECT count(*) FROM task_links`).Scan(&rows))
	equal(t, rows, 0)
}

func TestALinkIsAWebAddressWithinTheLimits(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Links: someLinks(tasklink.Max - 1)})
	add := func(links ...string) reply[board.Task] {
		return try(w.UpdateTask(ctx, w.bot, board.TaskChange{Task: key, Title: "Renamed", AddLinks: links}))
	}
	w.unchanged(func() {
		for _, bad := range []string{
			"", "example.com", "//example.com", "javascript:alert(1)", "file:///etc/hosts", "https://", "https:example.com", "https://ana:secret@example.com",
			"https://example.com/a b", "https://example.com/a\nb", "https://example.com/\u202egnp.exe", `https://example.com/\x`, "https://example.com/\x00",
		} {
			add(bad).refused(t, board.Invalid, "link")
			try(w.CreateTask(ctx, w.bot, board.NewTask{Title: "New", Links: []string{bad}})).refused(t, board.Invalid, "link")
		}
		add("https://example.com/"+strings.Repeat("한", 400)).refused(t, board.TooLarge, "1000")
		add("https://example.com/a", "https://example.com/b").refused(t, board.TooLarge, "the limit is 50")
	})
	add("https://example.com/" + strings.Repeat("x", 980)).must(t)
}

func TestTheCheckFindsALinkThatCouldNotHaveBeenAdded(t *testing.T) {
	w := newWorld(t)
	w.create(board.NewTask{Links: someLinks(1)})
	for _, fault := range []string{`url = 'javascript:alert(1)'`, `url = 'https://example.com', outsider = TRUE, title = 'Theirs'`} {
		try(w.file().ExecContext(ctx, `UPDATE task_links SET `+fault)).must(t)
		contains(t, fmt.Sprint(try(w.Check(ctx)).must(t)), "WEB-1: It has too many links, one that is no web address")
	}
	try(w.file().ExecContext(ctx, `UPDATE task_links SET title = ''`)).must(t)
}
