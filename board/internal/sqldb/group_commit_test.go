package sqldb_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"docket/board/internal/sqldb"
)

// together runs writes as one group, in order, and gives their errors. Under synctest no time passes, so the group takes them all.
func together(t *testing.T, db *sqldb.DB, writes ...func(*sqldb.Tx) error) []error {
	errs, queued := make([]error, len(writes)), make(chan struct{})
	var callers sync.WaitGroup
	for i, write := range writes {
		callers.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					errs[i] = fmt.Errorf("panic: %v", p)
				}
			}()
			errs[i] = db.Write(t.Context(), func(tx *sqldb.Tx) error {
				<-queued
				return write(tx)
			})
		})
		synctest.Wait()
	}
	close(queued)
	callers.Wait()
	return errs
}

func note(body string, then error) func(*sqldb.Tx) error {
	return func(tx *sqldb.Tx) error {
		return errors.Join(tx.Exec(`INSERT INTO notes (body) VALUES ($1)`, body), tx.Exec(`INSERT INTO words VALUES ($1)`, body), then)
	}
}

// inGroups runs a test with a database that also has a full-text index, which keeps some of a transaction's work in memory.
func inGroups(t *testing.T, test func(t *testing.T, db *sqldb.DB, commits func() int64)) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, newPath(t), notes+`CREATE VIRTUAL TABLE words USING fts4(body)`)
		_, before := db.Written()
		test(t, db, func() int64 {
			_, now := db.Written()
			return now - before
		})
	})
}

func outcomes(t *testing.T, errs []error, want ...string) {
	t.Helper()
	for i, err := range errs {
		if want[i] == "" {
			ok(t, err)
		} else {
			contains(t, fmt.Sprint(err), want[i])
		}
	}
}

func TestQueuedWritesShareACommitAndFailAlone(t *testing.T) {
	inGroups(t, func(t *testing.T, db *sqldb.DB, commits func() int64) {
		outcomes(t, together(t, db,
			note("leader", nil),
			note("refused", errors.New("no")),
			note("second", nil),
			func(tx *sqldb.Tx) error { panic(note("panicked", errors.New("oh"))(tx)) },
			func(tx *sqldb.Tx) error {
				return errors.Join(note("broken", nil)(tx), tx.Exec(`INSERT INTO notes (parent) VALUES (99)`))
			},
			func(tx *sqldb.Tx) error {
				return errors.Join(compare(tx, `SELECT count(*) FROM notes`, "3"), note("last", nil)(tx))
			},
		), "", "no", "", "panic: oh", "FOREIGN KEY", "")
		gives(t, db, `SELECT body FROM notes`, "first,leader,second,last")
		gives(t, db, `SELECT body FROM words WHERE words MATCH 'leader OR refused OR second OR panicked OR broken OR last'`, "leader,second,last")
		if commits() != 1 {
			t.Errorf("they took %d commits; want 1", commits())
		}
	})
}

func TestALeaderThatFailsLeavesTheQueueToTheNext(t *testing.T) {
	inGroups(t, func(t *testing.T, db *sqldb.DB, _ func() int64) {
		outcomes(t, together(t, db, note("refused", errors.New("no")), func(*sqldb.Tx) error { panic("oh") }, note("kept", nil)), "no", "panic: oh", "")
		gives(t, db, `SELECT body FROM notes`, "first,kept")
	})
}

func TestNobodyInAGroupIsAnsweredUnlessItCommits(t *testing.T) {
	for why, ruin := range map[string]func(*sqldb.Tx) error{
		"FOREIGN KEY": func(tx *sqldb.Tx) error { // at the commit
			return errors.Join(tx.Exec(`PRAGMA defer_foreign_keys = on`), tx.Exec(`INSERT INTO notes (parent) VALUES (99)`))
		},
		"no such savepoint": func(tx *sqldb.Tx) error { return tx.Exec(`INSERT OR ROLLBACK INTO notes (id) VALUES (1)`) },
	} {
		inGroups(t, func(t *testing.T, db *sqldb.DB, _ func() int64) {
			outcomes(t, together(t, db, note("leader", nil), note("follower", nil), note("refused", errors.New("no")), ruin), why, why, why, why)
			ok(t, db.Write(t.Context(), note("later", nil)))
			gives(t, db, `SELECT body FROM notes`, "first,later")
		})
	}
}

func TestABulkWriteHoldsUpNoEarlierOne(t *testing.T) {
	inGroups(t, func(t *testing.T, db *sqldb.DB, _ func() int64) {
		outcomes(t, together(t, db, note("leader", nil), func(tx *sqldb.Tx) error {
			done, err := tx.Bulk()
			if err != nil {
				return err
			}
			defer done()
			return errors.Join(note("bulk", nil)(tx), db.Read(t.Context(), func(tx *sqldb.Tx) error { return compare(tx, `SELECT body FROM notes`, "first,leader") }))
		}), "", "")
		gives(t, db, `SELECT body FROM notes`, "first,leader,bulk")
	})
}

func TestAWriteThatGivesUpInTheQueueIsNotMade(t *testing.T) {
	inGroups(t, func(t *testing.T, db *sqldb.DB, _ func() int64) {
		ctx, hangUp := context.WithCancel(t.Context())
		ok(t, db.Write(t.Context(), func(*sqldb.Tx) error {
			gaveUp := make(chan error)
			go func() { gaveUp <- db.Write(ctx, note("late", nil)) }()
			synctest.Wait()
			hangUp()
			contains(t, fmt.Sprint(<-gaveUp), "canceled")
			return nil
		}))
		gives(t, db, `SELECT body FROM notes`, "first")
	})
}
