package sqldb

import (
	"context"
	"fmt"
)

// An FTS4 index is a set of segments in levels, and keeps the words of a deleted row until all of them are merged into one.
// Its "optimize" command does that in one transaction, which takes seconds on a large board. Its "merge" command works in steps,
// but only within a level. So a purge first moves every segment to one level, in the table that https://sqlite.org/fts3.html
// describes as %_segdir. The index itself then records how far the purge has come, which a restart does not lose.

const (
	// purgeLevel is higher than ordinary writes reach, so an index that has segments there is being purged.
	purgeLevel = 10
	// purgeStep is how many pages of an index one transaction rewrites.
	purgeStep = 400
)

// gatherSegments moves the segments of the index %[1]s to level %[2]d, oldest first. They pass through level -1, so that no two
// have the same key meanwhile. Row 1 of %_stat lists the unfinished merges, whose levels no longer hold.
const gatherSegments = `INSERT INTO %[1]s (%[1]s) VALUES ('flush');
	UPDATE %[1]s_segdir SET level = -1, idx = s.place
		FROM (SELECT rowid AS id, row_number() OVER (ORDER BY level DESC, idx) - 1 AS place FROM %[1]s_segdir) s WHERE %[1]s_segdir.rowid = s.id;
	UPDATE %[1]s_segdir SET level = %[2]d;
	DELETE FROM %[1]s_stat WHERE id = 1`

// PurgeSearch begins to erase the words of deleted rows from SQLite's full-text indexes. It finishes a small index, and
// [DB.ContinuePurge] does the rest.
func (t *Tx) PurgeSearch() error {
	return t.eachSearchIndex(func(index string) error {
		if err := t.script(fmt.Sprintf(gatherSegments, index, purgeLevel)); err != nil {
			return err
		}
		_, err := t.mergeStep(index)
		return err
	})
}

// ContinuePurge takes one step of an unfinished [Tx.PurgeSearch]. It reports true if there was none left to take.
func (db *DB) ContinuePurge(ctx context.Context) (done bool, err error) {
	done = true
	if db.Postgres() {
		return done, nil
	}
	err = db.writer.use(ctx, func(t *Tx) error {
		return t.eachSearchIndex(func(index string) error {
			merged, err := t.mergeStep(index)
			done = done && !merged
			return err
		})
	})
	return done, err
}

// mergeStep merges some of an index that is being purged, and reports whether there was anything to merge.
func (t *Tx) mergeStep(index string) (bool, error) {
	purging, err := Value[bool](t, fmt.Sprintf(`SELECT EXISTS (SELECT 1 FROM %s_segdir WHERE level = %d)`, index, purgeLevel))
	if err != nil || !purging {
		return false, err
	}
	before, err := Value[int64](t, `SELECT total_changes()`)
	if err != nil {
		return false, err
	}
	if err := t.script(fmt.Sprintf(`INSERT INTO %[1]s (%[1]s) VALUES ('merge=%[2]d,2')`, index, purgeStep)); err != nil {
		return false, err
	}
	// The command itself counts as one change.
	return Value[bool](t, `SELECT total_changes() - $1 > 1`, before)
}

// optimizeSearch is a whole purge at once, for when nobody else can be waiting to write.
func (t *Tx) optimizeSearch() error {
	return t.eachSearchIndex(func(index string) error {
		return t.script(fmt.Sprintf(`INSERT INTO %[1]s (%[1]s) VALUES ('optimize')`, index))
	})
}

func (t *Tx) eachSearchIndex(fn func(index string) error) error {
	if t.Postgres() {
		return nil
	}
	indexes, err := Values[string](t, `SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts4%'`)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		if err := fn(index); err != nil {
			return err
		}
	}
	return nil
}
