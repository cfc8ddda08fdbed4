package board

import (
	"cmp"
	"context"
	"sort"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
)

// claimsPerLease is how many claims of a batch get one of the project's leases, since their holder may make no call until it
// has worked through them all. With a lease of 30 minutes, 30 claims last an hour, and 100 last two.
const claimsPerLease = 25

// NewBatch asks for several tasks to work on.
type NewBatch struct {
	NewClaim
	// Count is the most that are claimed, from 1 to 100.
	Count int `json:"Count"`
	// Fits, if it is set, reports whether the caller's reply can hold a batch. Only as many tasks are claimed as fit, but at
	// least one. It is called within the transaction.
	Fits func(Batch) bool `json:"-"`
}

// Batch is the reply to a [NewBatch]. It has no claims if nothing was ready.
type Batch struct {
	Claims []BatchClaim
	// Lease is the shortest period among the claims that are held.
	Lease time.Duration
	// Shortened is set if more tasks would have been claimed, had they fitted.
	Shortened bool
	PassedOver
}

// ClaimBatch makes up to n.Count ordinary claims in one transaction, of the tasks that so many single claims would get. A wait ends as
// soon as one is ready. It marks no answer and no message as seen, since it returns none.
func (b *Board) ClaimBatch(ctx context.Context, a Actor, n NewBatch) (Batch, error) {
	var batch Batch
	err := b.waitToClaim(ctx, a, n.NewClaim, func(tx *tx) (_ bool, _ PassedOver, err error) {
		batch, err = tx.claimBatchOnce(n)
		return len(batch.Claims) > 0, batch.PassedOver, err
	})
	if err != nil {
		return Batch{}, err
	}
	return batch, nil
}

func (n NewBatch) check() error {
	switch {
	case n.Count < 1:
		return Invalid.Errorf("count is a number from 1 to %d. Leave it out to claim one task with its whole brief.", maxTasksAtOnce)
	case n.Task != "" && n.Count > 1:
		return Invalid.Errorf("Give task or count, not both. To claim the subtasks of %s, give it as parent.", textutil.Quote(n.Task))
	case n.WithToken:
		return Invalid.Errorf("A token is for one claim. Give with_token or count, not both.")
	}
	return refusal.CheckCount("claims in one call", n.Count, maxTasksAtOnce)
}

// claimBatchOnce makes one attempt to claim, without waiting. A repeated request id returns the claims that were made the first time.
func (tx *tx) claimBatchOnce(n NewBatch) (Batch, error) {
	if err := n.check(); err != nil {
		return Batch{}, err
	}
	r, err := findRequest(tx, n.RequestID, n)
	if err != nil {
		return Batch{}, err
	}
	if r.seen() {
		return tx.earlierBatch(strings.Fields(r.resultID))
	}
	chosen, passed, err := tx.chooseUnlessRunaway(n.NewClaim, n.Count)
	if err != nil || len(chosen) == 0 {
		return Batch{PassedOver: passed}, err
	}
	if err := tx.MustWrite(); err != nil {
		return Batch{}, err
	}
	batch := Batch{PassedOver: passed}
	batch.Claims, err = tx.showBatchClaims(chosen)
	if err != nil {
		return Batch{}, err
	}
	batch.shortenToFit(n.Fits)
	var ids []string
	for i, t := range chosen[:len(batch.Claims)] {
		one := n.NewClaim
		one.Lease = cmp.Or(n.Lease, batchLease(t.project, len(batch.Claims)))
		if err := tx.takeClaim(t, one); err != nil {
			return Batch{}, err
		}
		batch.Claims[i].ClaimID, ids = t.claim.id, append(ids, t.claim.id)
		batch.noteLease(t.claim)
	}
	// The request names no task, so that deleting one of them does not hide the other claims from a retry.
	return batch, tx.saveRequest(r, new(task), strings.Join(ids, " "))
}

func batchLease(p *project, claims int) time.Duration {
	return min(p.Lease*time.Duration((claims+claimsPerLease-1)/claimsPerLease), maxLease)
}

func (b *Batch) noteLease(c *claim) { b.Lease = min(cmp.Or(b.Lease, c.lease), c.lease) }

// shortenToFit drops claims from the end until the batch fits. It runs before they are made, so it measures them with a stand-in id.
func (b *Batch) shortenToFit(fits func(Batch) bool) {
	all, id := b.Claims, textutil.NewID()
	for i := range all {
		all[i].ClaimID = id
	}
	if fits == nil || fits(*b) {
		return
	}
	fitting := sort.Search(len(all), func(i int) bool { return !fits(Batch{Claims: all[:i+1], PassedOver: b.PassedOver}) })
	b.Claims = all[:max(fitting, 1)]
	b.Shortened = len(b.Claims) < len(all)
}

// earlierBatch shows the claims that an earlier request made. Of one whose task is gone or out of reach, it gives only the id.
func (tx *tx) earlierBatch(ids []string) (batch Batch, err error) {
	batch.Claims, err = sliceutil.Map(ids, func(id string) (BatchClaim, error) {
		c, t, err := tx.findClaim(id)
		switch {
		case err != nil && ErrorOf(err).Code == ClaimLost:
			return BatchClaim{ClaimID: id, Ended: true}, nil
		case err != nil:
			return BatchClaim{}, err
		case c.ending != "":
			return BatchClaim{ClaimID: id, Key: t.key(), Title: t.title, Ended: true}, nil
		}
		batch.noteLease(c)
		shown, err := tx.showBatchClaims([]*task{t})
		if err != nil {
			return BatchClaim{}, err
		}
		shown[0].ClaimID = id
		return shown[0], nil
	})
	return batch, err
}
