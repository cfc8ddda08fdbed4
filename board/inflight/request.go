package inflight

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
)

const (
	// MaxBodyTime is how long a whole body may take to arrive.
	MaxBodyTime = 5 * time.Minute
	// maxSilence is how long a body may pause.
	maxSilence = 30 * time.Second
)

// Guard puts every request to next under one budget, and gives bodies and replies their deadlines.
func Guard(next http.Handler) http.Handler {
	b := newBudget()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r, giveBack := b.chargeHeaders(r)
		defer giveBack()
		reply := &replyWriter{ResponseWriter: w, control: http.NewResponseController(w)}
		defer reply.finish(r)
		if r.ContentLength == 0 {
			next.ServeHTTP(reply, r)
			return
		}
		in := &body{
			ReadCloser: r.Body, budget: b, reply: reply, declared: r.ContentLength, isHTTP1: r.ProtoMajor == 1,
			caller: strangerAt(r.RemoteAddr), allowance: b.strangers, lastMoment: time.Now().Add(MaxBodyTime),
		}
		defer in.giveBackAll()
		if in.isHTTP1 {
			in.startDeadline() // the server itself reads what a handler leaves
		}
		r = r.WithContext(context.WithValue(r.Context(), bodyKey{}, in))
		r.Body = in
		next.ServeHTTP(reply, r)
	})
}

// Identify says whose request r is. It comes before the body is read.
func Identify(r *http.Request, a store.Actor) {
	giveBackHeaders(r)
	if in := bodyOf(r); in != nil && len(in.charges) == 0 {
		in.caller, in.allowance = caller{actor: a.Who().ID}, in.budget.known
	}
}

// Stream says that r's body is an upload, which the handler keeps out of memory. It refuses one upload too many.
func Stream(r *http.Request) error {
	in := bodyOf(r)
	if in == nil || in.declared > 0 && in.declared <= maxSmall {
		return nil
	}
	in.streamed = true
	if err := in.count(); err != nil {
		return err
	}
	return in.take(in.budget.uploads, 1)
}

// AllowTime lets r's body take this long from now, in place of [MaxBodyTime]. It must still keep coming.
func AllowTime(r *http.Request, d time.Duration) {
	if in := bodyOf(r); in != nil {
		in.lastMoment = time.Now().Add(d)
	}
}

// Discard reads and drops up to limit bytes of a refused body, since a client that is cut off while sending may never see why.
func Discard(r *http.Request, limit int64) {
	rest := r.Body
	if in := bodyOf(r); in != nil {
		in.streamed, rest = true, in
	}
	_, _ = io.CopyN(io.Discard, rest, limit)
}

// Refusal returns the budget's refusal, if that is why reading a body failed with err. Otherwise it returns other.
func Refusal(err, other error) error {
	if e, ok := errors.AsType[*refusal.Error](err); ok {
		return e
	}
	return other
}

type bodyKey struct{}

// bodyOf returns nil for a request without a body, and outside [Guard].
func bodyOf(r *http.Request) *body {
	in, _ := r.Context().Value(bodyKey{}).(*body)
	return in
}

// body charges for a request's body as it is read. It is for the handler's goroutine.
type body struct {
	io.ReadCloser
	budget     *budget
	reply      *replyWriter
	declared   int64 // -1 if the length is not given
	isHTTP1    bool
	lastMoment time.Time

	caller    caller
	allowance allowance
	charges   map[*pool]int64
	streamed  bool
	read      int64
	ended     error
}

func (in *body) Read(p []byte) (int, error) {
	if in.ended != nil {
		return 0, in.ended // with no new deadline, which would now end a held call
	}
	if err := in.count(); err != nil {
		return 0, err
	}
	if err := in.chargeFor(max(in.declared, in.read)); err != nil {
		return 0, err
	}
	if in.declared < 0 {
		p = p[:min(len(p), maxSmall)] // so that the charge keeps up
	}
	in.startDeadline()
	n, err := in.ReadCloser.Read(p)
	in.read, in.ended = in.read+int64(n), err
	if !in.isHTTP1 {
		// In HTTP/2 a deadline ends the body even while the handler is busy with what it has.
		_ = in.reply.control.SetReadDeadline(in.lastMoment)
	}
	if err != nil && in.caller.actor != 0 {
		in.giveBack(in.allowance.requests) // from here on, the limits on calls and on waits apply
	}
	return n, err
}

func (in *body) startDeadline() {
	_ = in.reply.control.SetReadDeadline(time.Now().Add(min(maxSilence, time.Until(in.lastMoment)))) // not every writer has deadlines
}

// count charges for the request itself, once.
func (in *body) count() error {
	if in.charges[in.allowance.requests] > 0 {
		return nil
	}
	err := in.take(in.allowance.requests, 1)
	if err != nil && in.isHTTP1 {
		in.reply.Header().Set("Connection", "close") // or the server would wait for the body before it replied
	}
	return err
}

// chargeFor raises the charge to that for a body of this size.
func (in *body) chargeFor(size int64) error {
	more := size - in.charges[in.allowance.bytes]
	if in.streamed || size <= maxSmall || more <= 0 {
		return nil
	}
	return in.take(in.allowance.bytes, more)
}

func (in *body) take(p *pool, amount int64) error {
	if err := p.take(in.caller, amount); err != nil {
		in.reply.Header().Set("Retry-After", "1")
		in.giveBack(in.allowance.bytes) // the handler drops what it has read
		return err
	}
	if in.charges == nil {
		in.charges = map[*pool]int64{}
	}
	in.charges[p] += amount
	return nil
}

func (in *body) giveBack(p *pool) {
	if amount := in.charges[p]; amount > 0 {
		p.giveBack(in.caller, amount)
		delete(in.charges, p)
	}
}

func (in *body) giveBackAll() {
	for p := range in.charges {
		in.giveBack(p)
	}
}
