-- What a submit-only token has attached in the last day.
CREATE INDEX attachments_by_adder ON attachments (added_by, added_at);

-- What is left of a change that was too large for one transaction. board/internal/stepwise says what each kind stores.
CREATE TABLE unfinished_changes (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    actor_id   INTEGER REFERENCES actors,
    task_id    INTEGER REFERENCES tasks ON DELETE CASCADE,
    label_id   INTEGER REFERENCES labels ON DELETE CASCADE,
    target_id  INTEGER,
    text       TEXT NOT NULL,
    done_id    INTEGER
) STRICT;
CREATE INDEX unfinished_changes_by_project ON unfinished_changes (project_id, id);
CREATE INDEX unfinished_changes_by_task ON unfinished_changes (task_id, kind);
CREATE INDEX unfinished_changes_by_label ON unfinished_changes (label_id, kind);

-- These are partial, so a write to any other task does not touch them.
CREATE INDEX tasks_blocked ON tasks (project_id, id) WHERE blocked;
CREATE INDEX tasks_blocked_by_column ON tasks (column_id, rank, id) WHERE blocked AND NOT archived;
CREATE INDEX tasks_archived ON tasks (project_id, id) WHERE archived;
CREATE INDEX tasks_open_by_due ON tasks (project_id, due) WHERE due <> '' AND status IN ('working', 'input_required');
