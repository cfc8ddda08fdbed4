package runs

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// excerptSize is about how many bytes one [Excerpt] holds.
const excerptSize = 64 << 10

// FromEnd asks [Service.Read] for the last part of a log.
const FromEnd int64 = -1

// Excerpt is a part of a run's log.
type Excerpt struct {
	Run Run
	// Text lies between the positions Start and End, and will never change. It has a marker where the log's middle was cut out.
	Text       string
	Start, End int64
	// More is set if the log goes on after End. Otherwise Unfinished is its last line, if that has no line feed yet.
	// It may still grow, or be replaced, as a progress bar is.
	More       bool
	Unfinished string
	// Earlier is the position of the excerpt before this one. It means nothing if Start is zero.
	Earlier int64
	// Version changes whenever the log does.
	Version int64
}

// Read returns about 64 KiB of a run's log, from a position that an earlier excerpt gave, from zero, or [FromEnd].
func (svc *Service) Read(ctx context.Context, a store.Actor, claimID string, from int64) (Excerpt, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (Excerpt, error) {
		r, err := find(tx, claimID)
		if err != nil {
			return Excerpt{}, err
		}
		l, err := loadLog(tx, r.id)
		if err != nil {
			return Excerpt{}, err
		}
		start := min(from, l.size())
		if from < 0 {
			start, err = l.startBefore(tx, l.tailStart)
			if err != nil {
				return Excerpt{}, err
			}
		}
		e, err := l.excerpt(tx, start)
		if err != nil {
			return e, err
		}
		e.Run, e.Version = r, l.received
		e.Earlier, err = l.startBefore(tx, start)
		return e, err
	})
}

// startBefore returns the start of the chunks that come just before a position, and that fit in one excerpt.
func (l *logRow) startBefore(tx *store.Tx, position int64) (int64, error) {
	return sqldb.Value[int64](tx.SQL, `SELECT COALESCE(min(start), 0) FROM log_chunks WHERE run_id = $1 AND start < $2
		AND start > (SELECT max(start) FROM log_chunks WHERE run_id = $1 AND start < $2) - $3`, l.runID, position, excerptSize-maxChunk)
}

type chunk struct {
	start int64
	text  string
}

func (l *logRow) excerpt(tx *store.Tx, start int64) (Excerpt, error) {
	e := Excerpt{Start: start, End: start}
	chunks, err := l.chunksFrom(tx, start)
	if err != nil {
		return e, err
	}
	for _, c := range chunks {
		e.add(c)
	}
	if e.More = e.End < l.tailStart; e.More {
		return e, nil
	}
	tail := string(l.tail)
	finished := strings.LastIndexByte(tail, '\n') + 1
	e.add(chunk{l.tailStart, tail[:finished]})
	e.Unfinished = tail[finished:]
	return e, nil
}

// chunksFrom returns an excerpt's worth of chunks, from the one that holds a position or, if that was cut out, from the next.
func (l *logRow) chunksFrom(tx *store.Tx, position int64) ([]chunk, error) {
	if position >= l.tailStart {
		return nil, nil
	}
	return sqldb.All(tx.SQL, func(r sqldb.Row) (c chunk, err error) {
		err = r.Scan(&c.start, &c.text)
		return c, err
	}, `SELECT start, text FROM log_chunks WHERE run_id = $1
		AND start >= (SELECT max(start) FROM log_chunks WHERE run_id = $1 AND start <= $2)
		AND start < COALESCE((SELECT min(start) FROM log_chunks WHERE run_id = $1 AND start >= $2), $2) + $3
		ORDER BY start`, l.runID, position, excerptSize)
}

// add appends the part of c that lies after e.End.
func (e *Excerpt) add(c chunk) {
	if c.start > e.End {
		e.Text += fmt.Sprintf("\n…[%d bytes were cut here. A log keeps its start and its end.]\n\n", c.start-e.End)
		e.End = c.start
	}
	if skip := e.End - c.start; skip < int64(len(c.text)) {
		// A position that was typed by hand can be inside a character.
		e.Text += strings.ToValidUTF8(c.text[skip:], string(utf8.RuneError))
		e.End = c.start + int64(len(c.text))
	}
}

// Copy writes an excerpt and the rest of its log to w. It holds one excerpt at a time, and checks access again for each.
func (svc *Service) Copy(ctx context.Context, a store.Actor, w io.Writer, e Excerpt) error {
	for {
		if _, err := io.WriteString(w, e.Text+e.Unfinished); err != nil || !e.More {
			return err
		}
		var err error
		e, err = svc.Read(ctx, a, e.Run.ClaimID, e.End)
		if err != nil {
			return err
		}
	}
}
