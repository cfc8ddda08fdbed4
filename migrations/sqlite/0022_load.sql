-- Round trips


-- Files


-- Exports


-- Changes in steps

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


-- Handles and lists


-- Pages


SELECT 1;
