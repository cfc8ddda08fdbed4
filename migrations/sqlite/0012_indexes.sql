-- The orders of a list. The expression is that of sortKeys in board/list.go, and must stay the same as it.
CREATE INDEX tasks_by_priority ON tasks (project_id, priority, id);
CREATE INDEX tasks_by_update ON tasks (project_id, updated_at, id);
CREATE INDEX tasks_by_due ON tasks (project_id, (CASE WHEN due = '' THEN 99999999 ELSE CAST(replace(due, '-', '') AS BIGINT) END), id);

-- An assistant's next task, without passing those that are assigned to others.
CREATE INDEX tasks_next ON tasks (project_id, assignee_id, priority, rank, id) WHERE ready;

-- Whether somebody has a task in a project, however many they have in others.
DROP INDEX tasks_by_assignee;
DROP INDEX tasks_by_creator;
CREATE INDEX tasks_by_assignee ON tasks (assignee_id, project_id, id) WHERE assignee_id IS NOT NULL;
CREATE INDEX tasks_by_creator ON tasks (created_by, project_id, id);

-- A card's receipt.
CREATE INDEX questions_with_receipt ON questions (task_id, attempt, ended_at, id)
    WHERE owner_id IS NOT NULL AND NOT permission AND state IN ('accepted', 'declined');

-- An inbox is counted for every page, so one index holds all that decides whose a question is. Neither column ever changes.
ALTER TABLE questions ADD COLUMN project_id INTEGER NOT NULL DEFAULT 0; -- its task's
ALTER TABLE questions ADD COLUMN addressed INTEGER NOT NULL DEFAULT FALSE; -- it has addressees
UPDATE questions SET project_id = (SELECT project_id FROM tasks WHERE id = task_id),
    addressed = EXISTS (SELECT 1 FROM addressees WHERE question_id = questions.id);
CREATE INDEX questions_in_inbox ON questions (project_id, addressed, owner_id, id) WHERE state = 'open';

-- A search reads every segment of its index. With this, large writes merge them in fours; without, 15 of each size can gather.
INSERT INTO task_terms (task_terms) VALUES ('automerge=4');
INSERT INTO comment_terms (comment_terms) VALUES ('automerge=4');
