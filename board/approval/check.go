package approval

// These are rules for docket check, as SQL conditions that hold if something is wrong.
const (
	// PolicyIsBroken holds for a project p that has a part of a policy without the rest, or an assistant as an approver.
	PolicyIsBroken = `p.approvals_needed < 0
		OR p.approvals_needed = 0 AND (p.approvals_not_own OR p.approvals_need_passkey OR EXISTS (SELECT 1 FROM approvers WHERE project_id = p.id))
		OR EXISTS (SELECT 1 FROM approvers n JOIN actors a ON a.id = n.person_id WHERE n.project_id = p.id AND a.owner_id <> a.id)`

	// TooFewAgreed holds for a task t with a question that was approved on this board by fewer people than it needed.
	TooFewAgreed = `EXISTS (SELECT 1 FROM questions q WHERE q.task_id = t.id AND q.state = 'accepted' AND NOT q.imported
		AND q.approvals_needed > (SELECT count(*) FROM approvals g JOIN actors a ON a.id = g.person_id
			WHERE g.question_id = q.id AND NOT g.void AND NOT g.imported AND a.owner_id IS NULL))`

	// TrackedWrongly holds for a task t with a question whose number of approvals needed, or whose awaited people, do not follow
	// from the policy.
	TrackedWrongly = `EXISTS (SELECT 1 FROM questions q JOIN projects p ON p.id = q.project_id WHERE q.task_id = t.id AND (
		q.approvals_needed <> CASE WHEN q.permission OR q.kind NOT IN ('approval', 'review') THEN 0
			WHEN q.state = 'open' THEN p.approvals_needed ELSE q.approvals_needed END
		OR EXISTS (SELECT 1 FROM awaited w JOIN actors o ON o.id = w.person_id WHERE w.question_id = q.id
			AND (q.state <> 'open' OR q.approvals_needed = 0 OR NOT (` + CanDecide + `)
				OR p.approvals_not_own AND o.id IN (q.asked_by, q.owner_id)
				OR o.id NOT IN (SELECT person_id FROM approvers WHERE project_id = p.id) AND EXISTS (SELECT 1 FROM approvers WHERE project_id = p.id)))
		OR q.state = 'open' AND q.approvals_needed > 0 AND NOT q.too_few_approvers AND NOT EXISTS (SELECT 1 FROM awaited WHERE question_id = q.id)))`
)
