package board

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/spool"
	"docket/board/internal/textutil"
)

// uploads keeps files while they arrive, and has large ones stored one at a time. Another write then waits for one file, and
// not for all that are queued.
type uploads struct {
	// folder is that of the SQLite file, which is on a disk and can be written. For PostgreSQL it is empty.
	folder string
	// A file first waits behind its caller's others, so that a caller with many does not hold up a caller with one.
	callerTurns [61]chan struct{}
	turn        chan struct{}
}

func newUploads(database string) *uploads {
	u := &uploads{turn: make(chan struct{}, 1)}
	if !strings.Contains(database, "://") {
		u.folder = filepath.Dir(database)
	}
	for i := range u.callerTurns {
		u.callerTurns[i] = make(chan struct{}, 1)
	}
	return u
}

// receive reads a file, for at most one byte more than [MaxAttachment].
func (u *uploads) receive(name string, r io.Reader) (spool.Content, error) {
	content, err := spool.Read(u.folder, io.LimitReader(r, MaxAttachment+1))
	if _, brokeOff := errors.AsType[spool.SourceError](err); brokeOff {
		return content, Invalid.Errorf("%s broke off before its end. Send it again.", textutil.Quote(name))
	}
	return content, refusal.Wrap(err)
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
