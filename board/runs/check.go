package runs

// These are for docket check. Each is SQL that is true of a task t whose stored runs are wrong in that way.
const (
	// DisagreeWithClaims finds a claim without a run like it, and a run that goes on without a claim.
	DisagreeWithClaims = `EXISTS (SELECT 1 FROM claims c WHERE c.task_id = t.id AND NOT EXISTS (SELECT 1 FROM runs r
			WHERE r.claim_id = c.id AND r.task_id = t.id AND r.assistant_id = c.assistant_id AND r.ending = c.ending))
		OR EXISTS (SELECT 1 FROM runs r WHERE r.task_id = t.id
			AND ((r.ending = '') <> (r.ended_at IS NULL) OR r.ending = '' AND NOT EXISTS (SELECT 1 FROM claims WHERE id = r.claim_id)))`

	// HaveBrokenLog finds a log that has lost its start, or that has a chunk which does not come before its tail.
	HaveBrokenLog = `EXISTS (SELECT 1 FROM runs r LEFT JOIN logs l ON l.run_id = r.id WHERE r.task_id = t.id
		AND (EXISTS (SELECT 1 FROM log_chunks WHERE run_id = r.id AND start >= COALESCE(l.tail_start, 0))
			OR l.tail_start > 0 AND NOT EXISTS (SELECT 1 FROM log_chunks WHERE run_id = r.id AND start = 0)))`
)
