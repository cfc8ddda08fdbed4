package worker

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"docket/board"
	"docket/cmd/docket/internal/client"
)

const (
	// blockSize is the most that one request sends.
	blockSize = 128 << 10
	// maxBlocks bounds what waits to be sent at 10 MiB, which is as much as the board would keep. Past that, the first
	// keptBlocks stay, and the oldest after them are dropped.
	maxBlocks  = 80
	keptBlocks = 16

	// sendInterval is the least time between a run's requests, unless it has fallen behind. sendIntervalPerRun lengthens it
	// for a worker with many runs, whose logs must leave some of its token's 200 requests a second to its other calls.
	sendInterval       = 200 * time.Millisecond
	sendIntervalPerRun = 8 * time.Millisecond
	// flushTimeout is how long a task's outcome waits for the end of its log, and lastFlushTimeout how long the run then does.
	flushTimeout     = 10 * time.Second
	lastFlushTimeout = time.Minute
)

// transcript holds the output that is on its way to a run's log. Write is safe for concurrent use, and never waits for the server.
type transcript struct {
	tokens redactor
	// written is signalled when there is something to send.
	written chan struct{}

	mu     sync.Mutex
	blocks []block
	// recent is the end of what was written, in which a token may have begun.
	recent []byte
	// flushed is closed when everything has been sent. It is nil unless somebody waits for that.
	flushed chan struct{}
}

type block struct {
	// dropped counts the bytes that were lost just before text.
	dropped int
	text    []byte
}

func newTranscript(tokens redactor) *transcript {
	return &transcript{tokens: tokens, written: make(chan struct{}, 1)}
}

func (t *transcript) Write(p []byte) (int, error) {
	const longestToken = 64
	t.mu.Lock()
	defer t.mu.Unlock()
	joined := slices.Concat(t.recent, p)
	for rest := t.tokens.redact(joined)[len(t.recent):]; len(rest) > 0; {
		last := t.blockWithRoom()
		n := min(len(rest), blockSize-len(last.text))
		last.text, rest = append(last.text, rest[:n]...), rest[n:]
	}
	t.recent = append(t.recent[:0], joined[max(0, len(joined)-longestToken):]...)
	t.signal()
	return len(p), nil
}

func (t *transcript) signal() {
	select {
	case t.written <- struct{}{}:
	default:
	}
}

func (t *transcript) blockWithRoom() *block {
	if len(t.blocks) == 0 || len(t.blocks[len(t.blocks)-1].text) == blockSize {
		t.blocks = append(t.blocks, block{})
	}
	if len(t.blocks) > maxBlocks {
		lost := t.blocks[keptBlocks]
		t.blocks = slices.Delete(t.blocks, keptBlocks, keptBlocks+1)
		t.blocks[keptBlocks].dropped += lost.dropped + len(lost.text)
	}
	return &t.blocks[len(t.blocks)-1]
}

// take removes the next text to send, and reports whether more is waiting. Call it only when the last text has been sent.
func (t *transcript) take() (text []byte, more bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.blocks) == 0 {
		if t.flushed != nil {
			close(t.flushed)
			t.flushed = nil
		}
		return nil, false
	}
	next := t.blocks[0]
	t.blocks = slices.Delete(t.blocks, 0, 1)
	if next.dropped > 0 {
		text = fmt.Appendf(nil, "\n…[%d bytes were lost here, since they came faster than the server took them.]\n", next.dropped)
	}
	return append(text, next.text...), len(t.blocks) > 0 || t.flushed != nil
}

// flush waits until all that was written has been sent, or until the timeout or the end of ctx. It reports whether it was sent.
func (t *transcript) flush(ctx context.Context, timeout time.Duration) bool {
	flushed := make(chan struct{})
	t.mu.Lock()
	t.flushed = flushed
	t.mu.Unlock()
	t.signal()
	select {
	case <-flushed:
		return true
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return false
}

// startLog sends the transcript to the run's log in the background. stop sends what is left.
func (r *run) startLog() (stop func()) {
	ctx, cancel := context.WithCancel(r.hardStop)
	var sender sync.WaitGroup
	sender.Go(func() { r.sendLog(ctx) })
	return func() {
		if !r.transcript.flush(ctx, lastFlushTimeout) {
			r.logf("could not send the end of its log")
		}
		cancel()
		sender.Wait()
	}
}

// sendLog sends the transcript as it is written, until ctx ends. Once the board refuses it, the rest is thrown away.
func (r *run) sendLog(ctx context.Context) {
	interval := max(sendInterval, time.Duration(r.Parallel)*sendIntervalPerRun)
	var offset int64
	var refusal error
	for ctx.Err() == nil {
		text, more := r.transcript.take()
		if text == nil {
			select {
			case <-r.transcript.written:
			case <-ctx.Done():
			}
			continue
		}
		if refusal != nil {
			continue
		}
		next := time.Now().Add(interval)
		offset, refusal = r.appendToLog(ctx, offset, text)
		if refusal != nil && ctx.Err() == nil {
			r.logf("goes on without a log: %v", refusal)
		}
		if !more {
			r.transcript.pause(ctx, time.Until(next))
		}
	}
}

// pause lets output gather for d. It returns early for a flush, or if a block is full.
func (t *transcript) pause(ctx context.Context, d time.Duration) {
	over := time.After(d)
	for !t.isUrgent() {
		select {
		case <-t.written:
		case <-over:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (t *transcript) isUrgent() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.flushed != nil || len(t.blocks) > 1
}

// appendToLog sends text, and returns the offset for the next. The offset makes it safe to retry while the server is away.
func (r *run) appendToLog(ctx context.Context, offset int64, text []byte) (int64, error) {
	type appended struct{ Offset int64 }
	path := "/claims/" + r.ClaimID + "/log"
	reply, err := callAPI[appended](ctx, r.worker, http.MethodPost, fmt.Sprintf("%s?offset=%d", path, offset), text)
	if client.CodeOf(err) == board.Conflict { // the server has less than it was sent, as after a restore
		reply, err = callAPI[appended](ctx, r.worker, http.MethodPost, path, text)
	}
	return reply.Offset, err
}
