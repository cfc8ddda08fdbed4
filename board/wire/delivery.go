package wire

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	"docket/board"
)

const (
	// CallHeader holds a random id for the request.
	CallHeader = "Docket-Call"
	// LostHeader lists the ids of earlier requests whose replies never arrived, with spaces between them.
	LostHeader = "Docket-Lost"
)

// Deliver runs serve for an assistant's request, and then tells the board whether the messages in the reply were sent. First it
// acts on the [LostHeader], so that serve gets those replies' messages. serve must use the writer and the context that it is given.
func Deliver(b *board.Board, w http.ResponseWriter, r *http.Request, a board.Actor, serve func(context.Context, http.ResponseWriter) error) error {
	if err := b.ReportLostReplies(r.Context(), a, strings.Fields(r.Header.Get(LostHeader))); err != nil {
		return err
	}
	ctx, delivery := board.BeginDelivery(r.Context(), a, r.Header.Get(CallHeader))
	watched := &deliveryWriter{ResponseWriter: w, hungUp: r.Context().Err, delivery: delivery}
	err := serve(ctx, watched)
	if delivery.HasMessages() {
		b.EndDelivery(ctx, delivery, watched.wrote.Load() && !watched.failed.Load() && http.NewResponseController(w).Flush() == nil)
	}
	return err
}

// deliveryWriter notes how the writes went that followed the marking of a message.
type deliveryWriter struct {
	http.ResponseWriter
	hungUp        func() error
	delivery      *board.Delivery
	wrote, failed atomic.Bool // the MCP SDK writes from its own goroutines
}

func (w *deliveryWriter) Write(p []byte) (int, error) {
	// A write to a connection that the client has closed succeeds at first.
	gone, marked := w.hungUp() != nil, w.delivery.HasMessages()
	n, err := w.ResponseWriter.Write(p)
	if marked {
		w.wrote.Store(true)
		w.failed.CompareAndSwap(false, gone || err != nil)
	}
	return n, err
}

// Unwrap is for [http.ResponseController].
func (w *deliveryWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
