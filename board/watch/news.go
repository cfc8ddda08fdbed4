package watch

import (
	"context"
	"slices"
	"time"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	newsLife     = 7 * 24 * time.Hour // how long news is listed, which is as long as a mention is
	shownUpdates = 5
)

// News is what has happened to one watched task in the last week. It leaves out the person's own acts, and the comments that
// mention them, which the inbox lists as mentions.
type News struct {
	Task Task
	// Latest holds the last five updates, oldest first. Count counts them all.
	Latest []Update
	Count  int
}

// Update is a comment on a watched task, or its ending.
type Update struct {
	By *store.Who
	At time.Time
	// Ending is how the task ended, and is empty for a comment.
	Ending Ending
	// Text is the comment as it is now, or the ending's summary.
	Text string
	// Mentions holds the @names in a comment that matched somebody.
	Mentions []string
}

// Ending is the status with which a task ended, as package board names it.
type Ending string

// Filter narrows a person's news.
type Filter struct {
	// Project is a project's key, and Assistant the name of the assistant that acted.
	Project, Assistant string
}

// Record stores a task's event as news, if it is a comment or an ending, and returns the watchers whom it is for.
// They are all but the one who caused it.
func Record(tx *store.Tx, taskID store.RowID, attempt int, e store.Event) ([]store.RowID, error) {
	if e.Kind != store.EventCommented && e.Kind != store.EventEnded {
		return nil, nil
	}
	people, err := tx.QueryIDs(`SELECT person_id FROM watches WHERE task_id = $1 AND person_id <> $2 ORDER BY id`, taskID, int64(tx.Cause))
	if err != nil {
		return nil, err
	}
	var commentID store.RowID
	if e.Kind == store.EventCommented {
		commentID = e.Subject
	}
	return people, sliceutil.ForEach(people, func(person store.RowID) error {
		return tx.Exec(`INSERT INTO watch_news (task_id, person_id, comment_id, attempt, author_id, at) VALUES ($1, $2, $3, $4, $5, $6)`,
			taskID, person, commentID, attempt, tx.Me.ID, tx.Now)
	})
}

// News lists the person's news, one item for each task, the latest first.
func (svc *Service) News(ctx context.Context, a store.Actor, f Filter, p store.Paging) (store.Page[News], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[News], error) {
		if err := mustBeWatcher(tx); err != nil {
			return store.Page[News]{}, err
		}
		mine := listed(tx, f)
		latest := store.Listing{From: `(SELECT max(n.id) AS id FROM watch_news n` + mine.String() + `GROUP BY n.task_id) latest`, Order: []string{"latest.id"}, NewestFirst: true}
		return store.PageOf(tx, latest, &sqldb.Where{Args: mine.Args}, p, func(id store.RowID) (News, error) { return loadNews(tx, f, id) })
	})
}

// listed selects the rows n of watch_news that the caller is shown.
func listed(tx *store.Tx, f Filter) *sqldb.Where {
	w := new(sqldb.Where)
	w.And(`n.person_id = ? AND n.at > ?`, tx.Me.ID, tx.Now.Add(-newsLife))
	w.And(`NOT EXISTS (SELECT 1 FROM mentions m WHERE m.comment_id = n.comment_id AND m.actor_id = n.person_id)`)
	w.And(`EXISTS (SELECT 1 FROM watches WHERE watches.task_id = n.task_id AND watches.person_id = n.person_id AND NOT (` + lacksAccess + `))`)
	const project = `SELECT 1 FROM tasks t JOIN projects p ON p.id = t.project_id WHERE t.id = n.task_id AND `
	w.And(`EXISTS (` + project + store.ProjectIsActive + `)`) // an archived project leaves the whole inbox
	if f.Project != "" {
		w.And(`EXISTS (`+project+`p.key = ?)`, f.Project)
	}
	if f.Assistant != "" {
		w.And(`EXISTS (SELECT 1 FROM actors a WHERE a.id = n.author_id AND a.owner_id <> a.id AND a.name = ?)`, f.Assistant)
	}
	return w
}

func loadNews(tx *store.Tx, f Filter, latestID store.RowID) (n News, err error) {
	taskID, err := tx.QueryID(`SELECT task_id FROM watch_news WHERE id = $1`, latestID)
	if err != nil {
		return n, err
	}
	n.Task, err = loadTask(tx, taskID)
	if err != nil {
		return n, err
	}
	w := listed(tx, f)
	w.And(`n.task_id = ?`, taskID)
	n.Count, err = sqldb.Value[int](tx.SQL, `SELECT count(*) FROM watch_news n`+w.String(), w.Args...)
	if err != nil {
		return n, err
	}
	query := `SELECT n.id FROM watch_news n` + w.String() + `ORDER BY n.id DESC LIMIT ` + w.Bind("?", shownUpdates)
	n.Latest, err = store.LoadAll(tx, func(id store.RowID) (Update, error) { return loadUpdate(tx, id) }, query, w.Args...)
	slices.Reverse(n.Latest)
	return n, err
}

func loadUpdate(tx *store.Tx, id store.RowID) (u Update, err error) {
	var author, commentID store.RowID
	err = tx.Row(`SELECT n.author_id, n.at, n.comment_id, COALESCE(o.status, ''), COALESCE(c.body, o.summary, '') FROM watch_news n
		LEFT JOIN comments c ON c.id = n.comment_id
		LEFT JOIN outcomes o ON n.comment_id IS NULL AND o.task_id = n.task_id AND o.attempt = n.attempt WHERE n.id = $1`, id).
		Scan(&author, store.ScanTime(&u.At), &commentID, &u.Ending, &u.Text)
	if err != nil {
		return u, err
	}
	u.Mentions, err = sqldb.Values[string](tx.SQL, `SELECT written FROM mentions WHERE comment_id = $1 ORDER BY length(written) DESC`, commentID)
	if err != nil {
		return u, err
	}
	u.By, err = tx.Who(author)
	return u, err
}

// Tidy deletes the news that is no longer listed.
func Tidy(tx *store.Tx) error {
	return tx.ExecLoose(`DELETE FROM watch_news WHERE at <= $1`, tx.Now.Add(-newsLife))
}
