-- Round trips


-- Files
-- What a submit-only token has attached in the last day.
CREATE INDEX attachments_by_adder ON attachments (added_by, added_at);


-- Exports


-- Changes in steps


-- Handles and lists
-- These are partial, so a write to any other task does not touch them.
CREATE INDEX tasks_blocked ON tasks (project_id, id) WHERE blocked;
CREATE INDEX tasks_blocked_by_column ON tasks (column_id, rank, id) WHERE blocked AND NOT archived;
CREATE INDEX tasks_archived ON tasks (project_id, id) WHERE archived;
CREATE INDEX tasks_open_by_due ON tasks (project_id, due) WHERE due <> '' AND status IN ('working', 'input_required');


-- Pages


SELECT 1;
