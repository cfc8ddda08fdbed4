-- A person's comment as a message to one assistant, with its receipt.
CREATE TABLE messages (
    comment_id   INTEGER NOT NULL REFERENCES comments ON DELETE CASCADE,
    assistant_id INTEGER NOT NULL REFERENCES actors,
    task_id      INTEGER NOT NULL, -- the comment's
    seen_at      INTEGER,
    sending      INTEGER NOT NULL DEFAULT FALSE, -- the reply that carries it may not have left yet
    call_hash    TEXT, -- of the id of the call whose reply carried it
    losses       INTEGER NOT NULL DEFAULT 0, -- how often a client has said that it did not get it
    PRIMARY KEY (comment_id, assistant_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX messages_unseen_by_task ON messages (task_id, assistant_id, comment_id) WHERE seen_at IS NULL;
CREATE INDEX messages_unseen_by_assistant ON messages (assistant_id, comment_id) WHERE seen_at IS NULL;
CREATE INDEX messages_by_call ON messages (call_hash) WHERE call_hash IS NOT NULL;
CREATE INDEX messages_sending ON messages (seen_at) WHERE sending;

-- A row for each reason for which a task is stuck, or will be if nothing changes. It is deleted when the reason goes away.
CREATE TABLE stuck (
    id         INTEGER PRIMARY KEY,
    task_id    INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    -- 0 unanswerable, 1 lapsed, 2 blocked, 3 failed, 4 assignee_absent, 5 overdue
    reason     INTEGER NOT NULL,
    -- In that order: the question, the number of lapses, the blocker, the attempt, the assistant, and the due date as 20261231.
    subject    INTEGER NOT NULL,
    project_id INTEGER NOT NULL, -- its task's
    priority   INTEGER NOT NULL, -- its task's
    since      INTEGER NOT NULL, -- may be in the future
    dismissed  INTEGER NOT NULL DEFAULT FALSE,
    notify_at  INTEGER,          -- NULL once people have been told
    caused_by  INTEGER REFERENCES actors,
    UNIQUE (task_id, reason)
);
CREATE INDEX stuck_in_order ON stuck (project_id, priority, reason, since, id) WHERE NOT dismissed;
CREATE INDEX stuck_to_notify ON stuck (notify_at) WHERE notify_at IS NOT NULL;

-- Nobody is notified of what is stuck already. A server adds the unanswerable questions when it starts.
INSERT INTO stuck (task_id, reason, subject, project_id, priority, since)
    SELECT t.id, 1, t.lapses, t.project_id, t.priority, t.updated_at FROM tasks t LEFT JOIN actors a ON a.id = t.assignee_id
    WHERE t.ready AND t.lapses > 0 AND (a.id IS NULL OR a.owner_id <> a.id);
INSERT INTO stuck (task_id, reason, subject, project_id, priority, since)
    SELECT id, 2, blocker_id, project_id, priority, at FROM (
        SELECT t.id, b.blocker_id, t.project_id, t.priority, o.at, row_number() OVER (PARTITION BY t.id ORDER BY o.at DESC, s.id DESC) AS place
        FROM tasks t JOIN blockers b ON b.task_id = t.id JOIN tasks s ON s.id = b.blocker_id
        JOIN outcomes o ON o.task_id = s.id AND o.attempt = s.attempt
        WHERE t.blocked AND s.status IN ('failed', 'cancelled')) ended
    WHERE place = 1;
INSERT INTO stuck (task_id, reason, subject, project_id, priority, since)
    SELECT t.id, 3, t.attempt, t.project_id, t.priority, o.at FROM tasks t JOIN outcomes o ON o.task_id = t.id AND o.attempt = t.attempt
    WHERE t.status = 'failed'
    AND NOT EXISTS (SELECT 1 FROM lineage l JOIN tasks a ON a.id = l.ancestor_id WHERE l.task_id = t.id AND a.archived);
INSERT INTO stuck (task_id, reason, subject, project_id, priority, since)
    SELECT t.id, 4, a.id, t.project_id, t.priority, COALESCE(t.ready_at, t.updated_at) + 3600000
    FROM tasks t JOIN actors a ON a.id = t.assignee_id WHERE t.ready AND a.owner_id <> a.id;
INSERT INTO stuck (task_id, reason, subject, project_id, priority, since)
    SELECT id, 5, CAST(replace(due, '-', '') AS BIGINT), project_id, priority, (strftime('%s', due) + 86400) * 1000
    FROM tasks WHERE due <> '' AND status IN ('working', 'input_required');
UPDATE stuck SET notify_at = since WHERE since > strftime('%s', 'now') * 1000;

CREATE INDEX events_by_time ON events (project_id, kind, at);

-- When a person last opened the overview, and the time from which it lists what has ended.
CREATE TABLE overview_visits (
    person_id INTEGER PRIMARY KEY REFERENCES actors,
    opened_at INTEGER NOT NULL,
    since     INTEGER NOT NULL
);

-- The answers to a person's own questions, for their inbox.
CREATE INDEX questions_of_people ON questions (asked_by, ended_at) WHERE owner_id IS NULL;

-- Of a column's task_count: the subtasks, which a board shows inside their parents' cards, and the groups, which count against no limit.
ALTER TABLE columns ADD COLUMN subtask_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE columns ADD COLUMN group_count INTEGER NOT NULL DEFAULT 0;
UPDATE columns SET
    subtask_count = (SELECT count(*) FROM tasks WHERE column_id = columns.id AND NOT archived AND parent_id IS NOT NULL),
    group_count = (SELECT count(*) FROM tasks WHERE column_id = columns.id AND NOT archived AND is_group);

-- A board and a list, without passing the subtasks that they leave out.
CREATE INDEX tasks_top_by_column ON tasks (column_id, rank, id) WHERE NOT archived AND parent_id IS NULL;
CREATE INDEX tasks_top_by_project ON tasks (project_id, id) WHERE parent_id IS NULL;

CREATE INDEX tasks_open_groups ON tasks (project_id, id) WHERE is_group AND status IN ('working', 'input_required');

-- A batch's counts, and the steps that are under way, without reading its rows.
DROP INDEX tasks_by_parent_status;
CREATE INDEX tasks_by_parent_status ON tasks (parent_id, status, home_column_id, blocked) WHERE parent_id IS NOT NULL;
