package board

import (
	"context"
	"strconv"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/terms"
	"docket/board/markup"
	"docket/board/reference"
)

// After an upgrade that changes the terms, the table search_backlog holds for each index the highest id whose terms may be
// out of date. Sweeps work down from there, so recent work comes first, and remove the row at the end. A step first finds the
// outdated documents in a read, so that the write, which holds up all others, has only those to do.
// The same steps record the keys that descriptions and comments name.

// The most that one step of reindexing reads.
const (
	reindexDocuments = 200
	reindexBytes     = 256 << 10
)

// reindexStep is a part of an index's backlog: the ids above next.
type reindexStep struct {
	table    termsTable
	next     store.RowID // zero if the step finishes the index
	outdated []store.RowID
}

// reindex takes one step through the search backlog. It reports true if there was none left to take. Two nodes may take the
// same step, which does no harm.
func (b *Board) reindex(ctx context.Context) (done bool, _ error) {
	var step *reindexStep
	err := b.transact(ctx, store.Read, func(tx *tx) (err error) {
		step, err = tx.planReindexStep()
		return err
	})
	if err != nil || step == nil {
		return err == nil, err
	}
	return false, b.transact(ctx, store.Write, func(tx *tx) error {
		if err := tx.updateOutdated(step.table, step.outdated); err != nil {
			return err
		}
		if step.next == 0 {
			return tx.ExecLoose(`DELETE FROM search_backlog WHERE terms_table = $1`, step.table)
		}
		return tx.ExecLoose(`UPDATE search_backlog SET last_id = $2 WHERE terms_table = $1 AND last_id > $2`, step.table, step.next)
	})
}

// planReindexStep returns the next step, or nil if the backlog is empty. Tasks come first.
func (tx *tx) planReindexStep() (*reindexStep, error) {
	var step reindexStep
	var last store.RowID
	err := tx.Row(`SELECT terms_table, last_id FROM search_backlog ORDER BY terms_table DESC LIMIT 1`).Scan(&step.table, &last)
	if sqldb.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows, _ := step.table.source()
	ids, err := tx.QueryIDs(`SELECT id FROM `+rows+` WHERE id <= $1 ORDER BY id DESC LIMIT `+strconv.Itoa(reindexDocuments+1), last)
	if err != nil {
		return nil, err
	}
	size := 0
	for i, id := range ids {
		if i == reindexDocuments || size >= reindexBytes {
			step.next = id
			break
		}
		d, err := tx.storedDocument(step.table, id)
		if err != nil {
			return nil, err
		}
		current, err := tx.Exists(`SELECT 1 FROM `+string(step.table)+` WHERE docid = $1 AND terms = $2`, id, terms.Index(d.text))
		if err != nil {
			return nil, err
		}
		if !current && d.text != "" || step.table.hasReferences() && markup.MayHaveKeys(d.text) {
			step.outdated = append(step.outdated, id)
		}
		size += len(d.text)
	}
	return &step, nil
}

// hasReferences reports whether the index holds descriptions or comments, which are the texts whose keys are recorded.
func (t termsTable) hasReferences() bool { return t == taskTerms || t == commentTerms }

// updateOutdated reads the documents afresh, since they may have been edited or deleted meanwhile.
func (tx *tx) updateOutdated(table termsTable, ids []store.RowID) error {
	if len(ids) == 0 {
		return nil
	}
	if err := tx.LockAll(); err != nil {
		return err
	}
	rows, _ := table.source()
	set := sqldb.SetOf(tx.SQL, ids)
	ids, err := tx.QueryIDs(`SELECT d.id FROM `+set.From+` CROSS JOIN `+rows+` d WHERE d.id = s.value`, set.Arg)
	if err != nil {
		return err
	}
	if err := tx.replaceTerms(table, ids...); err != nil || !table.hasReferences() {
		return err
	}
	query := `SELECT task_id, id, body FROM comments WHERE id = $1`
	if table == taskTerms {
		query = `SELECT task_id, 0, body FROM descriptions WHERE task_id = $1`
	}
	for _, id := range ids {
		var source reference.Source
		var text string
		err := tx.Row(query, id).Scan(&source.Task, &source.Comment, &text)
		if err == nil {
			err = source.Replace(tx.Tx, text)
		}
		if err != nil && !sqldb.Missing(err) {
			return err
		}
	}
	return nil
}
