package board

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/terms"
)

// Match is the line by which a search found a task.
type Match struct {
	In Passage
	// Line is cut to 200 characters around its first match.
	Line []terms.Piece
}

// addMatches sets the Match of each card that a query found by its words. The cards' tasks must be loaded.
func (tx *tx) addMatches(cards []Card, query string) error {
	words, err := tx.queryWords(query)
	if err != nil || len(words) == 0 {
		return err
	}
	ids := map[string]store.RowID{}
	for id, t := range tx.tasks {
		ids[t.key()] = id
	}
	for i := range cards {
		c := &cards[i]
		if _, n := terms.BestLine(c.Title, words); n == len(words) {
			c.Match = &Match{InTitle, terms.Mark(c.Title, words)}
			continue
		}
		c.Match, err = tx.matchIn(ids[c.Key], words)
		if err != nil {
			return err
		}
	}
	return nil
}

// matchIn finds the best line, other than the title, of the first of a task's documents that has every word. It returns nil if
// there is none, as for a task that was found by its key.
func (tx *tx) matchIn(taskID store.RowID, words []terms.AnyOf) (*Match, error) {
	holds := termsHold(words...)
	for _, table := range termsTables {
		var w sqldb.Where
		query := w.Bind(`SELECT docid `+table.ofTask("?")+` AND `+holds.Text+` ORDER BY d.id DESC LIMIT 1`, append([]any{taskID}, holds.Args...)...)
		id, err := tx.QueryID(query, w.Args...)
		if err != nil {
			return nil, err
		}
		if id != 0 {
			texts, err := tx.storedTexts(table, id)
			return bestMatch(texts, words), err
		}
	}
	return nil, nil
}

func bestMatch(texts []searchText, words []terms.AnyOf) (best *Match) {
	most := 0
	for _, t := range texts {
		if t.in == InTitle || most == len(words) {
			continue
		}
		if line, n := terms.BestLine(t.text, words); n > most {
			best, most = &Match{t.in, terms.Mark(line, words)}, n
		}
	}
	return best
}
