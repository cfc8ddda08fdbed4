-- Trees



-- Comments and search



-- Archived projects



-- Saved views and colours of labels

CREATE TABLE saved_views (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id   TEXT NOT NULL UNIQUE,
    project_id  INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    owner_id    INTEGER REFERENCES actors,
    shared      INTEGER NOT NULL,
    name        TEXT NOT NULL,
    name_key    TEXT NOT NULL,
    label       TEXT NOT NULL, -- by name, so that the view can say which label was deleted
    label_key   TEXT NOT NULL,
    assignee_id INTEGER REFERENCES actors,
    parent_id   INTEGER REFERENCES tasks ON DELETE SET NULL,
    settings    TEXT NOT NULL -- JSON: everything else
) STRICT;
CREATE INDEX saved_views_by_project ON saved_views (project_id, shared, owner_id);
CREATE INDEX saved_views_by_parent ON saved_views (parent_id) WHERE parent_id IS NOT NULL;

-- When a task's present attempt ended, so that a board finds its recent cards without reading the old ones.
ALTER TABLE tasks ADD COLUMN ended_at INTEGER;
UPDATE tasks SET ended_at = COALESCE((SELECT o.at FROM outcomes o WHERE o.task_id = tasks.id AND o.attempt = tasks.attempt), updated_at)
    WHERE status IN ('completed', 'failed', 'cancelled');
CREATE INDEX tasks_by_ending ON tasks (column_id, (-ended_at), rank, id, parent_id) WHERE NOT archived AND ended_at IS NOT NULL;



-- References between tasks



-- Watching



-- Remote tasks
