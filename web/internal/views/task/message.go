package taskview

import (
	"slices"
	"time"

	"docket/board"
)

// receiptLingers is how long the composer goes on saying that a message was seen.
const receiptLingers = 2 * time.Minute

func isSame(a board.Who) func(board.Who) bool {
	return func(b board.Who) bool { return a.Address() == b.Address() }
}

// addressee is the assistant that the composer sends to, or nil. Between claims it is an earlier holder that still has access,
// since the board passes a message for that one on to the next holder.
func (p Task) addressee() *board.Who {
	t := p.Task
	if t.Claim != nil {
		return &t.Claim.Holder
	}
	if t.Status.Ended() || t.Group {
		return nil
	}
	for _, holder := range t.Holders {
		if slices.ContainsFunc(p.Choices.People, isSame(holder)) {
			return &holder
		}
	}
	return nil
}

// sendHint says why what is being typed cannot be sent to an assistant, on a task where one has been at work.
func (p Task) sendHint() string {
	switch {
	case len(p.Task.Holders) == 0 || p.addressee() != nil:
		return ""
	case p.Task.Status.Ended():
		return "This task has ended, so no assistant is reading."
	}
	return "No assistant holds this task now."
}

// holderRank is 0 for the latest holder, 1 for the one before, and -1 for an assistant that has never held the task.
func (p Task) holderRank(w board.Who) int { return slices.IndexFunc(p.Task.Holders, isSame(w)) }

// currentReceipts leaves out a holder that never saw a message, if a later holder has been sent it instead.
func (p Task) currentReceipts(all []board.MessageReceipt) []board.MessageReceipt {
	return slices.DeleteFunc(slices.Clone(all), func(r board.MessageReceipt) bool {
		return r.SeenAt.IsZero() && slices.ContainsFunc(all, func(other board.MessageReceipt) bool {
			rank := p.holderRank(other.To)
			return rank >= 0 && rank < p.holderRank(r.To)
		})
	})
}

// lastMessage is the reader's latest message, unless it was seen a while ago. A docked composer shows its receipt, since the
// activity is then out of sight.
func (p Task) lastMessage(me board.Who, now time.Time) *board.Comment {
	for _, c := range slices.Backward(p.Task.Comments) {
		if len(c.Receipts) == 0 || c.By == nil || c.By.Address() != me.Address() {
			continue
		}
		if seen := p.currentReceipts(c.Receipts)[0].SeenAt; !seen.IsZero() && now.Sub(seen) > receiptLingers {
			return nil
		}
		return &c
	}
	return nil
}
