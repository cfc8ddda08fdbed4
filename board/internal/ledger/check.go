package ledger

// These are the rules of docket check. Each is SQL that is true of a task t, or a project p, whose sums are wrong.
const (
	// TaskSumIsWrong compares a task's sum with its own runs and its subtasks' sums.
	TaskSumIsWrong = `(SELECT sum(i) <> 0 OR sum(o) <> 0 OR sum(c) <> 0 FROM (
		SELECT input_tokens AS i, output_tokens AS o, cost_micros AS c FROM runs WHERE task_id = t.id
		UNION ALL SELECT u.input_tokens, u.output_tokens, u.cost FROM tasks s JOIN task_usage u ON u.task_id = s.id WHERE s.parent_id = t.id
		UNION ALL SELECT -input_tokens, -output_tokens, -cost FROM task_usage WHERE task_id = t.id) parts)`

	// MonthsDisagree compares each month's days with its assistants.
	MonthsDisagree = `EXISTS (SELECT 1 FROM (
		SELECT month, input_tokens AS i, output_tokens AS o, cost AS c FROM assistant_usage WHERE project_id = p.id
		UNION ALL SELECT substr(day, 1, 7), -input_tokens, -output_tokens, -cost FROM project_usage WHERE project_id = p.id) parts
		GROUP BY month HAVING sum(i) <> 0 OR sum(o) <> 0 OR sum(c) <> 0)`

	// AssistantSumIsShort compares each assistant's sums with its runs. They may be higher, since they keep deleted tasks' usage.
	AssistantSumIsShort = `EXISTS (SELECT 1 FROM (
		SELECT assistant_id, input_tokens AS i, output_tokens AS o, cost AS c FROM assistant_usage WHERE project_id = p.id
		UNION ALL SELECT r.assistant_id, -r.input_tokens, -r.output_tokens, -r.cost_micros
			FROM tasks t JOIN runs r ON r.task_id = t.id WHERE t.project_id = p.id) parts
		GROUP BY assistant_id HAVING sum(i) < 0 OR sum(o) < 0 OR sum(c) < 0)`
)
