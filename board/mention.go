package board

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	mentionLife = 7 * 24 * time.Hour // how long a mention is listed
	maxMentions = 200                // how many of a comment's @ signs are looked at
)

// Mention is a comment that names the actor.
type Mention struct {
	Comment
	TaskTitle string
}

// Mentions lists the comments by others in the last week that name the actor, newest first.
func (b *Board) Mentions(ctx context.Context, a Actor, p Paging) (Page[Mention], error) {
	return inTxResult(ctx, b, a, store.Read, func(tx *tx) (Page[Mention], error) {
		projectIDs, err := tx.VisibleProjectIDs()
		if err != nil {
			return Page[Mention]{}, err
		}
		w := tx.ofTasks("c.task_id", projectIDs)
		w.And(`c.id IN (SELECT comment_id FROM mentions WHERE actor_id = ?) AND COALESCE(c.author_id, 0) <> ? AND c.at > ?`,
			tx.Me.ID, tx.Me.ID, tx.Now.Add(-mentionLife))
		list := store.Listing{From: "comments c", Order: []string{"c.id"}, NewestFirst: true}
		return store.PageOf(tx.Tx, list, w, p, func(id store.RowID) (m Mention, err error) {
			m.Comment, err = tx.comment(id)
			if err != nil {
				return m, err
			}
			m.TaskTitle, err = sqldb.Value[string](tx.SQL, `SELECT t.title FROM comments c JOIN tasks t ON t.id = c.task_id WHERE c.id = $1`, id)
			return m, err
		})
	})
}

// recordMentions stores and returns whom a comment mentions. A mention is an @ followed by the name, address or unique first name of
// somebody in the project. Any other name stays plain text, so a mention neither notifies an outsider nor reveals that they
// exist.
func (tx *tx) recordMentions(t *task, commentID store.RowID, body string) (mentioned []store.RowID, err error) {
	if !strings.Contains(body, "@") {
		return nil, nil
	}
	people, err := tx.people(t.project.ID)
	if err != nil {
		return nil, err
	}
	for written, id := range mentionsIn(body, people) {
		if err := tx.Exec(`INSERT INTO mentions (comment_id, actor_id, written) VALUES ($1, $2, $3)`, commentID, id, written); err != nil {
			return nil, err
		}
		mentioned = append(mentioned, id)
	}
	return mentioned, nil
}

// mentionsIn maps each mention in body, as it is written, to whom it means. The longest name that fits wins: "@Ann Lee"
// before "@Ann".
func mentionsIn(body string, people []Who) map[string]store.RowID {
	idsByName, lengths := map[string][]store.RowID{}, []int{}
	for _, who := range people {
		first, _, _ := strings.Cut(who.Name, " ")
		for _, name := range sliceutil.Unique([]string{who.Name, who.Address(), first}) {
			idsByName[strings.ToLower(name)], lengths = append(idsByName[strings.ToLower(name)], who.ID), append(lengths, len(name))
		}
	}
	lengths = sliceutil.Unique(lengths)
	slices.Sort(lengths)
	found := map[string]store.RowID{}
	rest := body
	for range maxMentions {
		text, after, ok := strings.Cut(rest, "@")
		rest = after
		if !ok {
			break
		}
		if before, _ := utf8.DecodeLastRuneInString(text); isNameRune(before) {
			continue
		}
		for _, n := range slices.Backward(lengths) {
			if n == 0 || n > len(rest) {
				continue
			}
			after, _ := utf8.DecodeRuneInString(rest[n:])
			if ids := idsByName[strings.ToLower(rest[:n])]; len(ids) == 1 && !isNameRune(after) {
				found[rest[:n]] = ids[0]
				break
			}
		}
	}
	return found
}

// isNameRune reports whether r would continue a name, so that "@Ann" is not found in "@Anna". It is false for scripts that
// put no space after a name, as in "@김민준님".
func isNameRune(r rune) bool {
	return r == '-' || r == '_' || unicode.IsDigit(r) ||
		unicode.IsLetter(r) && !unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
