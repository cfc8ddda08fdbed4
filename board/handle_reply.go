package board

import (
	"slices"
	"sort"
	"unicode/utf8"

	"docket/board/internal/store"
)

const (
	// MaxReply is the most bytes that a tool replies with, and so the most of a list's texts that a handle stores.
	MaxReply = 24_000
	// CutMark ends a text that was cut.
	CutMark = "…[cut]"
)

// lastCards keeps the cards of one reply for the next, since handles that end together mostly wait for the same tasks.
type lastCards struct {
	reader store.Caller
	byID   map[store.RowID]Card
}

// of returns the tasks' cards with their results, as the transaction's caller sees them.
func (l *lastCards) of(tx *tx, tasks []*task) ([]Card, error) {
	if l.reader != tx.Me {
		l.reader, l.byID = tx.Me, nil
	}
	byID := make(map[store.RowID]Card, len(tasks))
	missing := slices.DeleteFunc(slices.Clone(tasks), func(t *task) (known bool) {
		byID[t.id], known = l.byID[t.id]
		return known
	})
	if len(missing) > 0 {
		loaded, err := tx.cardsOf(missing, cardParts{resultLength: maxExcerpt})
		if err != nil {
			return nil, err
		}
		for i, t := range missing {
			byID[t.id] = loaded[i]
		}
	}
	l.byID = byID
	cards := make([]Card, len(tasks))
	for i, t := range tasks {
		cards[i] = byID[t.id]
	}
	return cards, nil
}

// trim drops what no reply could show of the summaries and results of listed tasks.
func (r *HandleReply) trim() {
	var awaited, subtasks, blockers []*string
	for i, c := range r.Waited.Tasks {
		if c.Outcome != nil {
			own := *c.Outcome // other replies share the card's
			r.Waited.Tasks[i].Outcome, awaited = &own, append(awaited, &own.Summary, &own.Result)
		}
	}
	if t := r.Task; t != nil {
		for i := range t.Subtasks {
			subtasks = append(subtasks, &t.Subtasks[i].Summary, &t.Subtasks[i].Result)
		}
		for i := range t.BlockedBy {
			blockers = append(blockers, &t.BlockedBy[i].Summary, &t.BlockedBy[i].Result)
		}
	}
	shareReply(awaited)
	shareReply(subtasks)
	shareReply(blockers)
}

// shareReply cuts texts to the least length at which they still overfill a reply: 241 bytes for 100 long ones. A tool's reply that
// lists them all must then cut them further, just as it would cut the whole texts.
func shareReply(texts []*string) {
	length := sort.Search(MaxReply+1, func(length int) bool {
		total := 0
		for _, text := range texts {
			total += min(len(*text), length)
		}
		return total > MaxReply
	})
	for _, text := range texts {
		end := length
		for end < len(*text) && !utf8.RuneStart((*text)[end]) {
			end++
		}
		if end+len(CutMark) < len(*text) {
			*text = (*text)[:end] + CutMark
		}
	}
}
