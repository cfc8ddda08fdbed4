package record

import (
	"encoding/json"
	"fmt"
	"slices"

	"docket/board"
)

// Items is the reply to a batch finish, with one for each item in the same order.
type Items struct {
	// Next is given only if a finish waits for its worker.
	Next  string `json:"next,omitempty"`
	Items []Item `json:"items"`
}

// Item is what came of one item of a batch finish: its task's status, or an error.
type Item struct {
	Key    string       `json:"key,omitempty"`
	Status board.Status `json:"status,omitempty"`
	Error  string       `json:"error,omitempty"`
}

// itemLimits says how many bytes each error may have, and how many the unseen messages in all of them.
type itemLimits struct{ refusal, messages int }

// itemSteps are the limits that [FitItems] tries in turn. With the last, 100 errors fit.
var itemSteps = []itemLimits{{4000, messageRoom}, {1000, messageRoom}, {400, messageRoom}, {200, messageRoom / 2}, {140, 2000}, {100, 0}}

// FitItems returns a tool's reply to a batch finish, and the ids of the messages that its errors carry whole.
func FitItems(done []board.FinishedItem) (text json.RawMessage, carried []string) {
	for _, step := range itemSteps {
		var r Items
		r, carried = step.reply(done, (*board.Error).MessageForTools)
		if text = encode(r); len(text) <= MaxReply {
			break
		}
	}
	return text, carried
}

// WholeItems is [FitItems] for a reply that has no limit on its size.
func WholeItems(done []board.FinishedItem) (r Items, carried []string) {
	return itemLimits{noLimit, noLimit}.reply(done, (*board.Error).Error)
}

func (l itemLimits) reply(done []board.FinishedItem, explain func(*board.Error) string) (r Items, carried []string) {
	for i, d := range done {
		item := Item{Key: d.Key, Status: d.Status}
		if d.Refusal != nil {
			why := explain(d.Refusal)
			quoted, ids := quoteMessages(d.Unseen, &l.messages)
			if len(d.Unseen) > 0 && len(ids) == 0 {
				why = "It has a message that you have not seen. Finish it alone to read that."
			}
			if d.Key == "" {
				why = fmt.Sprintf("Item %d, claim_id %.40q: %s", i+1, d.ClaimID, why)
			}
			item.Error, carried = cutTo(string(d.Refusal.Code)+": "+why, l.refusal)+quoted, append(carried, ids...)
		}
		r.Items = append(r.Items, item)
	}
	if slices.ContainsFunc(done, func(d board.FinishedItem) bool { return d.Deferred }) {
		r.Next = NextForDeferred
	}
	return r, carried
}

// quoteMessages quotes whole messages, oldest first, while there is room for them, and takes their size from room.
func quoteMessages(messages []board.Message, room *int) (text string, ids []string) {
	for _, m := range messages {
		quote := "\n" + Author(m.By) + " wrote: " + m.Body
		size := len(encode(quote))
		if size > *room {
			break
		}
		*room -= size
		text, ids = text+quote, append(ids, m.Version())
	}
	return text, ids
}
