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
	// purgeLevel is higher than ordinary writes reach. A purge merges the segments there into one at the next level.
	purgeLevel = 10
	// purgeStep is about how many bytes of an index one transaction rewrites.
	purgeStep = 2 << 20
	// purgeLeaves is how many leaves one merge command writes. It is small because a common word's leaf can hold megabytes.
	purgeLeaves = 8
	// purgeMerges is the most merge commands in one transaction. It bounds the work on lower levels, which a merge does first.
	purgeMerges = 64
	// purgeAgain is the id of a row of %_stat, which FTS4 does not use. It says that another purge must follow the running one.
	purgeAgain = 100
)

// gatherSegments moves the segments of the index %[1]s to level %[2]d, oldest first. They pass through level -1, so that no two
// have the same key meanwhile. Row 1 of %_stat lists the unfinished merges, whose levels no longer hold.
const gatherSegments = `INSERT INTO %[1]s (%[1]s) VALUES ('flush');
	UPDATE %[1]s_segdir SET level = -1, idx = s.place
		FROM (SELECT rowid AS id, row_number() OVER (ORDER BY level DESC, idx) - 1 AS place FROM %[1]s_segdir) s WHERE %[1]s_segdir.rowid = s.id;
	UPDATE %[1]s_segdir SET level = %[2]d;
	DELETE FROM %[1]s_stat WHERE id IN (1, %[3]d)`

// PurgeSearch begins to erase the words of deleted rows from SQLite's full-text indexes. It finishes a small index, and
// [DB.ContinuePurge] does the rest. A running purge is not started over, or frequent deletions would keep it from ever ending.
func (t *Tx) PurgeSearch() error {
	return t.eachSearchIndex(func(index string) error {
		running, _, err := t.purgeState(index)
		if err != nil {
			return err
		}
		if running {
			return t.script(fmt.Sprintf(`REPLACE INTO %s_stat (id) VALUES (%d)`, index, purgeAgain))
		}
		return t.startPurge(index)
	})
}

// ContinuePurge takes one step of an unfinished [Tx.PurgeSearch]. It reports true if there was none left to take.
func (db *DB) ContinuePurge(ctx context.Context) (done bool, _ error) {
	var unfinished []string
	err := db.Read(ctx, func(t *Tx) error {
		return t.eachSearchIndex(func(index string) error {
			running, again, err := t.purgeState(index)
			if running || again {
				unfinished = append(unfinished, index)
			}
			return err
		})
	})
	if err != nil || len(unfinished) == 0 {
		return err == nil, err
	}
	return false, db.write(ctx, func(t *Tx) error {
		running, _, err := t.purgeState(unfinished[0])
		if err != nil {
			return err
		}
		if running {
			return t.mergeStep(unfinished[0])
		}
		return t.startPurge(unfinished[0])
	})
}

// purgeState reports whether an index is being purged, and whether another purge must follow. The last input of a merge can be
// alone at its level, and so can the segment of an index that has only one. Only the first has a merge listed in %_stat.
func (t *Tx) purgeState(index string) (running, again bool, err error) {
	err = t.Row(fmt.Sprintf(`SELECT EXISTS (SELECT 1 FROM %[1]s_segdir WHERE level = %[2]d) AND EXISTS (SELECT 1 FROM %[1]s_stat WHERE id = 1 AND length(value) > 0),
		EXISTS (SELECT 1 FROM %[1]s_stat WHERE id = %[3]d)`, index, purgeLevel, purgeAgain)).Scan(&running, &again)
	return running, again, err
}

// startPurge also takes the first step. Until a merge has begun, a large write would move the segments back to a lower level.
func (t *Tx) startPurge(index string) error {
	if err := t.script(fmt.Sprintf(gatherSegments, index, purgeLevel, purgeAgain)); err != nil {
		return err
	}
	return t.mergeStep(index)
}

// mergeStep merges until the purge's output has grown by purgeStep, or the purge has ended.
func (t *Tx) mergeStep(index string) error {
	// end_block holds a block's id and then the segment's size, which is negative while it is unfinished.
	outputSize := fmt.Sprintf(`SELECT COALESCE(sum(abs(CAST(substr(end_block, instr(end_block, ' ') + 1) AS INTEGER))), 0)
		FROM %s_segdir WHERE level = %d`, index, purgeLevel+1)
	before, err := Value[int64](t, outputSize)
	if err != nil {
		return err
	}
	for range purgeMerges {
		if err := t.script(fmt.Sprintf(`INSERT INTO %[1]s (%[1]s) VALUES ('merge=%[2]d,2')`, index, purgeLeaves)); err != nil {
			return err
		}
		running, _, err := t.purgeState(index)
		if err != nil || !running {
			return err
		}
		size, err := Value[int64](t, outputSize)
		if err != nil || size-before >= purgeStep {
			return err
		}
	}
	return nil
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
