package board

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/terms"
)

const (
	maxSuggestions = 10
	// suggestionPool is how many of a search's latest matches are ranked.
	suggestionPool = 100
)

// keyStart matches what may be the start of a key: "WEB-", "web-1", "web 1", or a number alone.
var keyStart = regexp.MustCompile(`^(?:([A-Z][A-Z0-9]*)[- ]|#)?([1-9][0-9]{0,14})?$`)

// SuggestTasks returns the ten tasks that somebody who has typed a text most likely means. Those whose key starts so come first,
// then those with the words in their title, then other matches. Without a text they are the latest to change.
// project may be empty. Only people can.
func (b *Board) SuggestTasks(ctx context.Context, a Actor, project, typed string) ([]Card, error) {
	typed = strings.TrimSpace(typed)
	if err := refusal.CheckLength("search", typed, maxQuery); err != nil {
		return nil, err
	}
	found, err := inTxResult(ctx, b, a, store.Read, func(tx *tx) ([]Card, error) {
		if err := tx.Me.MustBePerson("ask for suggestions"); err != nil {
			return nil, err
		}
		return tx.cardsByKeyStart(project, typed)
	})
	if err != nil || len(found) == maxSuggestions {
		return found, err
	}
	matches, err := b.ListTasks(ctx, a, TaskFilter{Project: project, Query: typed, Sort: ByUpdate, Reversed: true, Paging: Paging{Limit: suggestionPool}})
	if err != nil {
		return nil, err
	}
	ranks := map[string]int{}
	for _, c := range matches.Items {
		ranks[c.Key] = suggestionRank(c, typed)
	}
	slices.SortStableFunc(matches.Items, func(a, b Card) int { return cmp.Compare(ranks[a.Key], ranks[b.Key]) })
	for _, c := range matches.Items {
		if len(found) < maxSuggestions && !slices.ContainsFunc(found, func(f Card) bool { return f.Key == c.Key }) {
			found = append(found, c)
		}
	}
	return found, nil
}

// suggestionRank is lower for a better match. Among equal matches, open tasks come first.
func suggestionRank(c Card, typed string) int {
	title, typed := terms.Plain(c.Title), terms.Plain(typed)
	rank := 2
	if title == typed {
		rank = 0
	} else if slices.ContainsFunc(strings.Fields(typed), func(word string) bool { return !strings.Contains(title, word) }) {
		rank = 4
	}
	if c.Status.Ended() {
		rank++
	}
	return rank
}

// cardsByKeyStart finds WEB-1, and then WEB-10 to WEB-19 and so on, for "WEB-1". A number alone is that task of each project.
func (tx *tx) cardsByKeyStart(project, typed string) ([]Card, error) {
	m := keyStart.FindStringSubmatch(strings.ToUpper(typed))
	if m == nil || m[1]+m[2] == "" {
		return nil, nil
	}
	projects, err := tx.findProjects(project)
	if err != nil {
		return nil, err
	}
	var ids []store.RowID
	for _, p := range projects {
		if len(ids) >= maxSuggestions || m[1] != "" && m[1] != p.Key {
			continue
		}
		more, err := tx.idsByNumberStart(p, m[2], m[1] != "")
		if err != nil {
			return nil, err
		}
		ids = append(ids, more...)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	tasks, err := tx.tasksByID(ids[:min(len(ids), maxSuggestions)])
	if err != nil {
		return nil, err
	}
	return tx.cardsOf(tasks, cardParts{})
}

// idsByNumberStart finds the task with those digits as its number, and if longer is set, those whose number starts with them.
// Without digits it finds the newest.
func (tx *tx) idsByNumberStart(p *project, digits string, longer bool) (ids []store.RowID, _ error) {
	if digits == "" {
		return tx.QueryIDs(`SELECT id FROM tasks WHERE project_id = $1 ORDER BY number DESC LIMIT $2`, p.ID, maxSuggestions)
	}
	var last int64
	if err := tx.Row(`SELECT last_number FROM projects WHERE id = $1`, p.ID).Scan(&last); err != nil {
		return nil, err
	}
	low, _ := strconv.ParseInt(digits, 10, 64) // the pattern allows only what fits
	for high := low; low <= last && len(ids) < maxSuggestions && (longer || low == high); low, high = low*10, high*10+9 {
		more, err := tx.QueryIDs(`SELECT id FROM tasks WHERE project_id = $1 AND number BETWEEN $2 AND $3 ORDER BY number LIMIT $4`,
			p.ID, low, high, maxSuggestions)
		if err != nil {
			return nil, err
		}
		ids = append(ids, more...)
	}
	return ids, nil
}
