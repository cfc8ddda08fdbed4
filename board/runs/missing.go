package runs

import (
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// Absence says why the commit of a run in a worktree has not been recorded.
type Absence string

// The absences.
const (
	// Running means that the run goes on.
	Running Absence = "running"
	// Expected means that the commit should come in a moment.
	Expected Absence = "expected"
	// Lost means that the run's worker can no longer report.
	Lost Absence = "lost"
)

// MissingCommit says whether the worker of a task's latest run has yet to save it, and returns "" if not. waiting is the task that
// needs the commit. Once that has failed for a lost one, a person who reopens it has chosen to go on without.
func MissingCommit(tx *store.Tx, task, waiting store.RowID) (Absence, error) {
	endedAt, err := sqldb.Value[store.Instant](tx.SQL, `SELECT COALESCE(r.ended_at, 0) FROM runs r JOIN deferred_finishes d ON d.claim_id = r.claim_id
		WHERE r.id = (SELECT max(id) FROM runs WHERE task_id = $1)`, task)
	switch {
	case sqldb.Missing(err):
		return "", nil
	case err != nil:
		return "", err
	case endedAt == 0:
		return Running, nil
	case tx.Now.Since(endedAt) <= reportGrace:
		return Expected, nil
	}
	told, err := tx.Exists(`SELECT 1 FROM runs WHERE task_id = $1 AND ending = $2 AND ended_at > $3`, waiting, Failed, endedAt.Add(reportGrace))
	if told || err != nil {
		return "", err
	}
	return Lost, nil
}
