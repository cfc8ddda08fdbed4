package inflight

import (
	"net/http"
	"sync/atomic"
	"time"
)

const (
	replyPiece = 64 << 10
	// MaxPieceTime is how long a client may take over each piece of a reply.
	MaxPieceTime = 2 * time.Minute
)

// replyWriter ends a reply that its client has stopped reading, which would otherwise hold its memory for ever.
// The time between writes does not count, so a held call can take as long as it needs.
type replyWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	// ownDeadlines is set once the handler has set a deadline itself, as streams do.
	ownDeadlines atomic.Bool
}

func (w *replyWriter) Write(p []byte) (written int, _ error) {
	defer w.setDeadline(time.Time{})
	for {
		w.startDeadline()
		n, err := w.ResponseWriter.Write(p[written:min(written+replyPiece, len(p))])
		written += n
		if err != nil || written == len(p) {
			return written, err
		}
	}
}

// FlushError, SetWriteDeadline and Unwrap are for [http.ResponseController].
func (w *replyWriter) FlushError() error {
	defer w.setDeadline(time.Time{})
	w.startDeadline()
	return w.control.Flush()
}

func (w *replyWriter) SetWriteDeadline(deadline time.Time) error {
	w.ownDeadlines.Store(!deadline.IsZero())
	return w.control.SetWriteDeadline(deadline)
}

func (w *replyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// finish sets a deadline for what the server still has to flush. A cancelled HTTP/2 stream has nothing left, and the timer would
// keep its whole connection in memory.
func (w *replyWriter) finish(r *http.Request) {
	if r.ProtoMajor == 1 || r.Context().Err() == nil {
		w.startDeadline()
	}
}

func (w *replyWriter) startDeadline() { w.setDeadline(time.Now().Add(MaxPieceTime)) }

func (w *replyWriter) setDeadline(deadline time.Time) {
	if !w.ownDeadlines.Load() {
		_ = w.control.SetWriteDeadline(deadline) // not every writer has deadlines
	}
}
