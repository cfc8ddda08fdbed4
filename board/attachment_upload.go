package board

import (
	"context"
	"io"

	"docket/board/inflight"
	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
	"docket/board/spool"
)

// uploads has large files stored one at a time. Another write then waits for one file, and
// not for all that are queued.
type uploads struct {
	// A file first waits behind its caller's others, so that a caller with many does not hold up a caller with one.
	callerTurns [61]chan struct{}
	turn        chan struct{}
}

func newUploads() *uploads {
	u := &uploads{turn: make(chan struct{}, 1)}
	for i := range u.callerTurns {
		u.callerTurns[i] = make(chan struct{}, 1)
	}
	return u
}

// receiveFile reads an upload into a temporary file, for at most one byte more than [MaxAttachment].
func receiveFile(into *spool.File, name string, r io.Reader) error {
	_, err := io.Copy(into, io.LimitReader(r, MaxAttachment+1))
	if err != nil && into.Err() == nil {
		return inflight.Refusal(err, Invalid.Errorf("%s broke off before its end. Send it again.", textutil.Quote(name)))
	}
	return refusal.Wrap(err)
}

// awaitTurn waits until a file of this size may be stored. The caller calls done after its write.
func (u *uploads) awaitTurn(ctx context.Context, a Actor, size int64) (done func(), _ error) {
	if size <= chunkSize {
		return func() {}, nil
	}
	own := u.callerTurns[int(a.Who().ID)%len(u.callerTurns)]
	select {
	case own <- struct{}{}:
	case <-ctx.Done():
		return nil, refusal.Wrap(ctx.Err())
	}
	select {
	case u.turn <- struct{}{}:
		return func() { <-u.turn; <-own }, nil
	case <-ctx.Done():
		<-own
		return nil, refusal.Wrap(ctx.Err())
	}
}
