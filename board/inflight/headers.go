package inflight

import (
	"context"
	"net/http"
	"sync"
)

const (
	// usualHeaders is how many bytes of headers a request holds without being charged.
	usualHeaders = 16 << 10
	// headerOverhead is about the memory that an empty header takes.
	headerOverhead = 80
)

type headersKey struct{}

// chargeHeaders charges unusually long headers to the sender's address, until giveBack is called or [Identify] names the sender.
// Past the limit it aborts the request, since the headers would stay in memory for as long as a refusal was left unread.
func (b *budget) chargeHeaders(r *http.Request) (_ *http.Request, giveBack func()) {
	excess := int64(len(r.RequestURI) + len(r.Host) - usualHeaders)
	for name, values := range r.Header {
		for _, value := range values {
			excess += int64(len(name) + len(value) + headerOverhead)
		}
	}
	if excess <= 0 {
		return r, func() {}
	}
	sender := strangerAt(r.RemoteAddr)
	if b.headers.take(sender, excess) != nil {
		panic(http.ErrAbortHandler)
	}
	giveBack = sync.OnceFunc(func() { b.headers.giveBack(sender, excess) })
	return r.WithContext(context.WithValue(r.Context(), headersKey{}, giveBack)), giveBack
}

func giveBackHeaders(r *http.Request) {
	if giveBack, ok := r.Context().Value(headersKey{}).(func()); ok {
		giveBack()
	}
}
