package runs

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

const (
	defaultLogLife = 30 * 24 * time.Hour

	// minChunk is how much text gathers in a log's own row before it moves to a chunk. Each append rewrites that row.
	minChunk = 8 << 10
	maxChunk = 32 << 10

	// MaxLog is the most that is kept of one log, in bytes.
	MaxLog = 10 << 20
	// keptStart and keptEnd leave room within MaxLog for the chunk that crosses keptStart, and for the marker of the cut.
	keptStart = 2<<20 - 2*maxChunk
	keptEnd   = 8 << 20
)

// logRow is a row of the logs table. A log's text is its chunks, which never change, and then its tail. A position counts
// bytes of that text, including those that were later cut from its middle.
type logRow struct {
	runID store.RowID
	// received counts the bytes that the holder has sent, before cleaning.
	received int64
	cleaner  cleaner
	// tailStart is the position of tail.
	tailStart int64
	tail      []byte
}

// loadLog reads a run's log row. A run that has none gets an empty one.
func loadLog(tx *store.Tx, runID store.RowID) (logRow, error) {
	l := logRow{runID: runID}
	err := tx.Row(`SELECT received, cleaner, tail_start, tail FROM logs WHERE run_id = $1`, runID).
		Scan(&l.received, store.JSON(&l.cleaner), &l.tailStart, &l.tail)
	if sqldb.Missing(err) {
		return l, nil
	}
	return l, err
}

func (l *logRow) size() int64 { return l.tailStart + int64(len(l.tail)) }

// Append adds a holder's output to its run's log, and returns how many bytes it has sent in all. offset, unless it is nil, says
// how many it had sent before. What the log already has is then dropped, so that a retry adds nothing.
func (svc *Service) Append(ctx context.Context, a store.Actor, claimID string, offset *int64, output []byte) (received int64, _ error) {
	return store.InTxResult(ctx, svc.store, a, store.Write, func(tx *store.Tx) (int64, error) {
		r, err := findOwn(tx, claimID)
		if err != nil {
			return 0, err
		}
		l, err := loadLog(tx, r.id)
		if err != nil {
			return 0, err
		}
		fresh := output
		if offset != nil {
			if *offset < 0 || *offset > l.received {
				return 0, refusal.Conflict.Errorf("The log has got %d bytes, so the offset cannot be %d. Send the rest from offset %[1]d.", l.received, *offset)
			}
			fresh = output[min(l.received-*offset, int64(len(output))):]
		}
		if len(fresh) == 0 {
			return l.received, nil
		}
		l.received += int64(len(fresh))
		l.tail = l.cleaner.append(l.tail, fresh)
		return l.received, l.save(tx)
	})
}

// save moves what it can of the tail into chunks, stores the row, and cuts the middle out of a log that is too long.
func (l *logRow) save(tx *store.Tx) error {
	for n := nextChunk(l.tail); n > 0; n = nextChunk(l.tail) {
		if err := tx.Exec(`INSERT INTO log_chunks (run_id, start, text) VALUES ($1, $2, $3)`, l.runID, l.tailStart, string(l.tail[:n])); err != nil {
			return err
		}
		l.tailStart, l.tail = l.tailStart+int64(n), l.tail[n:]
	}
	err := tx.Exec(`INSERT INTO logs (run_id, received, cleaner, tail_start, tail) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run_id) DO UPDATE SET received = $2, cleaner = $3, tail_start = $4, tail = $5`,
		l.runID, l.received, store.JSON(&l.cleaner), l.tailStart, string(l.tail))
	if err != nil || l.size() <= keptStart+keptEnd {
		return err
	}
	return tx.Exec(`DELETE FROM log_chunks WHERE run_id = $1 AND start >= $2 AND start < $3`, l.runID, keptStart, l.size()-keptEnd)
}

// nextChunk returns how many bytes from the start of tail make a chunk, or zero if it is too soon for one. A chunk holds whole
// lines, unless one line is too long for it.
func nextChunk(tail []byte) int {
	lines := bytes.LastIndexByte(tail[:min(len(tail), maxChunk)], '\n') + 1
	switch {
	case lines >= minChunk:
		return lines
	case len(tail) < maxChunk+minChunk: // the rest must be enough for the cleaner to see a secret's prefix in it
		return 0
	case lines > 0:
		return lines
	}
	n := maxChunk
	for !utf8.RuneStart(tail[n]) {
		n--
	}
	return n
}

// Tidy deletes some of the logs whose runs ended longer ago than logs are kept, and reports whether there may be more.
// It takes few at a time, so that other writes do not wait for it.
func (svc *Service) Tidy(ctx context.Context) (more bool, err error) {
	const atOnce = 4
	var expired []store.RowID
	err = svc.store.Transact(ctx, store.Read, func(tx *store.Tx) (err error) {
		expired, err = tx.QueryIDs(`SELECT run_id FROM logs WHERE (SELECT ended_at FROM runs WHERE id = run_id) <= $1 ORDER BY run_id LIMIT $2`,
			tx.Now.Add(-max(svc.logLife, reportGrace)), atOnce)
		return err
	})
	if err != nil || len(expired) == 0 {
		return false, err
	}
	return len(expired) == atOnce, svc.store.Transact(ctx, store.Write, func(tx *store.Tx) error {
		for _, id := range expired {
			if err := tx.ExecLoose(`DELETE FROM log_chunks WHERE run_id = $1`, id); err != nil {
				return err
			}
			if err := tx.ExecLoose(`DELETE FROM logs WHERE run_id = $1`, id); err != nil {
				return err
			}
		}
		return nil
	})
}
