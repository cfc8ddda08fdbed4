package board

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/markup"
	"docket/board/notify"
)

const (
	mentionLife = 7 * 24 * time.Hour // how long a mention is listed
	maxMentions = 200                // how many names in one text count
)

// Mention is a comment or a description that names the actor.
type Mention struct {
	// For a description, ID is the task's, Body is the description as it is now, and By and At tell of the edit that added the name.
	Comment
	TaskTitle     string
	InDescription bool
}

// Mentions lists where others have named the actor in the last week, newest first.
func (b *Board) Mentions(ctx context.Context, a Actor, p Paging) (Page[Mention], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[Mention], error) {
		projectIDs, err := tx.CurrentProjectIDs()
		if err != nil {
			return Page[Mention]{}, err
		}
		w := tx.ofTasks("m.task_id", projectIDs)
		w.And(`COALESCE(m.author_id, 0) <> ? AND m.at > ?`, tx.Me.ID, tx.Now.Add(-mentionLife))
		// A page needs one id for each row: twice a comment's, or twice a task's plus one.
		both := w.Bind(`(SELECT 2 * id AS id, task_id, author_id,
				COALESCE((SELECT max(added_at) FROM mentions WHERE comment_id = comments.id AND actor_id = ?), at) AS at
			FROM comments WHERE id IN (SELECT comment_id FROM mentions WHERE actor_id = ?)
			UNION ALL SELECT 2 * task_id + 1, task_id, author_id, at FROM description_mentions WHERE actor_id = ? AND written <> '') m`, tx.Me.ID, tx.Me.ID, tx.Me.ID)
		list := store.Listing{From: both, Order: []string{"m.at", "m.id"}, NewestFirst: true}
		return store.PageOf(tx.Tx, list, w, p, func(id store.RowID) (Mention, error) {
			if id%2 == 0 {
				return tx.commentMention(id / 2)
			}
			return tx.descriptionMention(id / 2)
		})
	})
}

func (tx *tx) commentMention(id store.RowID) (m Mention, err error) {
	m.Comment, err = tx.comment(id)
	if err != nil {
		return m, err
	}
	m.TaskTitle, err = sqldb.Value[string](tx.SQL, `SELECT t.title FROM comments c JOIN tasks t ON t.id = c.task_id WHERE c.id = $1`, id)
	return m, err
}

func (tx *tx) descriptionMention(taskID store.RowID) (m Mention, err error) {
	t, err := tx.task(taskID)
	if err != nil {
		return m, err
	}
	m.ID, m.Task, m.TaskTitle, m.InDescription = t.publicID, t.key(), t.title, true
	var author store.RowID
	err = tx.Row(`SELECT author_id, at FROM description_mentions WHERE task_id = $1 AND actor_id = $2`, t.id, tx.Me.ID).
		Scan(&author, store.ScanTime(&m.At))
	if err != nil {
		return m, err
	}
	m.By, err = tx.Who(author)
	if err != nil {
		return m, err
	}
	m.Body, err = tx.description(t.id)
	if err != nil {
		return m, err
	}
	m.Mentions, err = tx.namesInDescription(t, m.Body)
	return m, err
}

// mentionsIn maps each actor whom a text mentions to the names by which it does. A mention is an @ followed by the name,
// address or unique first name of somebody in the project. Any other name stays plain text, so a mention neither notifies
// an outsider nor reveals that they exist.
func (tx *tx) mentionsIn(t *task, text string) (map[store.RowID][]string, error) {
	found := map[store.RowID][]string{}
	if !strings.Contains(text, "@") {
		return found, nil
	}
	people, err := tx.people(t.project.ID)
	if err != nil {
		return nil, err
	}
	// An outside agent can be mentioned only on its own tasks.
	submitter, err := sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE a.id = $1 AND a.submit_only`, t.createdBy)
	if err != nil {
		return nil, err
	}
	people = append(people, submitter...)
	idsByName := map[string][]store.RowID{}
	for _, who := range people {
		name := markup.NameKey(who.Name)
		first, _, _ := strings.Cut(name, " ")
		for _, name := range sliceutil.Unique([]string{name, markup.NameKey(who.Address()), first}) {
			idsByName[name] = append(idsByName[name], who.ID)
		}
	}
	var unique []string
	for name, ids := range idsByName {
		if len(ids) == 1 {
			unique = append(unique, name)
		}
	}
	written := markup.Mentions(text, unique)
	for _, name := range written[:min(len(written), maxMentions)] {
		id := idsByName[markup.NameKey(name)][0]
		found[id] = append(found[id], name)
	}
	return found, nil
}

// NamesIn lists the @names in a text that would mention somebody in a project, for a preview. It tells nobody.
func (b *Board) NamesIn(ctx context.Context, a Actor, project, text string) ([]string, error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]string, error) {
		p, err := tx.findProject(project)
		if err != nil {
			return nil, err
		}
		if err := refusal.CheckSize("text", text, refusal.MaxBody); err != nil {
			return nil, err
		}
		found, err := tx.mentionsIn(&task{project: p}, text)
		return slices.Concat(slices.Collect(maps.Values(found))...), err
	})
}

// recordMentions stores and returns whom a comment mentions.
func (tx *tx) recordMentions(t *task, commentID store.RowID, body string) (mentioned []store.RowID, err error) {
	found, err := tx.mentionsIn(t, body)
	if err != nil {
		return nil, err
	}
	for id, names := range found {
		for _, name := range names {
			if err := tx.Exec(`INSERT INTO mentions (comment_id, actor_id, written) VALUES ($1, $2, $3)`, commentID, id, name); err != nil {
				return nil, err
			}
		}
		mentioned = append(mentioned, id)
	}
	return mentioned, nil
}

// mentionInNewTask tells those whom a new task's description mentions. Its assignee is told of the task already.
// It looks for them in written, which differs from the description only where a template's inputs were filled in.
func (tx *tx) mentionInNewTask(t *task, written, description string) error {
	added, err := tx.recordDescriptionMentions(t, "", written)
	if err != nil {
		return err
	}
	return tx.tellMentioned(t, store.Event{}, description, slices.DeleteFunc(added, func(id store.RowID) bool { return id == t.assigneeID }))
}

// mentionInEdit tells those whom an edit adds to a description.
func (tx *tx) mentionInEdit(t *task, old, description string) error {
	if description == old {
		return nil
	}
	added, err := tx.recordDescriptionMentions(t, old, description)
	if err != nil {
		return err
	}
	return tx.tellMentioned(t, store.Event{}, description, added)
}

// recordDescriptionMentions stores whom a description mentions, and returns those who are new in it. A name that is taken out
// keeps its row, so that putting it back within the week does not tell its person again.
func (tx *tx) recordDescriptionMentions(t *task, old, description string) (added []store.RowID, err error) {
	// The old text is read too, since an imported one has no rows.
	before, err := tx.mentionsIn(t, old)
	if err != nil {
		return nil, err
	}
	if strings.Contains(old, "@") {
		if err := tx.Exec(`UPDATE description_mentions SET written = '' WHERE task_id = $1`, t.id); err != nil {
			return nil, err
		}
	}
	now, err := tx.mentionsIn(t, description)
	if err != nil {
		return nil, err
	}
	for id, names := range now {
		err := tx.Exec(`INSERT INTO description_mentions (task_id, actor_id, written, at) VALUES ($1, $2, $3, 0)
			ON CONFLICT (task_id, actor_id) DO UPDATE SET written = excluded.written`, t.id, id, strings.Join(names, "\n"))
		if err != nil {
			return nil, err
		}
		if before[id] != nil {
			continue
		}
		isNews, err := tx.Change(`UPDATE description_mentions SET author_id = $3, at = $4
			WHERE task_id = $1 AND actor_id = $2 AND (at <= $5 OR author_id = actor_id)`, t.id, id, tx.Me.ID, tx.Now, tx.Now.Add(-mentionLife))
		if err != nil {
			return nil, err
		}
		if isNews {
			added = append(added, id)
		}
	}
	return added, nil
}

// tellMentioned queues the notices of the new mentions in a description, or in the comment that e edited. A new comment's go with
// its event, in [tx.queueNotices].
func (tx *tx) tellMentioned(t *task, e store.Event, text string, people []store.RowID) error {
	people = slices.DeleteFunc(people, func(id store.RowID) bool { return id == tx.Cause })
	if len(people) == 0 {
		return nil
	}
	channels, err := notify.ChannelsTo(tx.Tx, t.project.ProjectRow, notify.Audience{People: people})
	if err != nil {
		return err
	}
	n, err := tx.notice(t.project.ProjectRow, t.id, e, tx.Me.ID)
	if err != nil {
		return err
	}
	n.Reason, n.Text = notify.ReasonMentioned, textutil.Excerpt(text, refusal.MaxLine)
	return notify.Enqueue(tx.Tx, channels, n, t.id, 0)
}

// namesInDescription lists the @names in a task's description that matched somebody, as they were written but without the @.
func (tx *tx) namesInDescription(t *task, description string) ([]string, error) {
	if !strings.Contains(description, "@") {
		return nil, nil
	}
	rows, err := sqldb.Values[string](tx.SQL, `SELECT written FROM description_mentions WHERE task_id = $1 AND written <> '' ORDER BY actor_id`, t.id)
	var names []string
	for _, written := range rows {
		names = append(names, strings.Split(written, "\n")...)
	}
	return names, err
}
