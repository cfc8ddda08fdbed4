-- Retries and result schemas

-- A step whose retries are NULL, or that has no schema, has its group's.
ALTER TABLE tasks ADD COLUMN retries INTEGER;
ALTER TABLE tasks ADD COLUMN has_result_schema INTEGER NOT NULL DEFAULT 0;
-- Set on a failure after which the task was tried again by itself.
ALTER TABLE outcomes ADD COLUMN retried INTEGER NOT NULL DEFAULT 0;

CREATE TABLE result_schemas (
    task_id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    body    TEXT NOT NULL
) STRICT;



-- Templates
CREATE TABLE templates (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id  TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    name       TEXT NOT NULL,
    name_key   TEXT NOT NULL,
    version    INTEGER NOT NULL,
    title      TEXT NOT NULL, -- the first step's, so that a list need not read the steps
    inputs     TEXT NOT NULL, -- JSON: the names that the steps use, for the same reason
    updated_by INTEGER REFERENCES actors,
    updated_at INTEGER NOT NULL,
    UNIQUE (project_id, name_key)
) STRICT;

CREATE TABLE template_steps (
    template_id INTEGER NOT NULL REFERENCES templates ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    assignee_id INTEGER REFERENCES actors,
    step        TEXT NOT NULL, -- JSON: everything else
    PRIMARY KEY (template_id, position)
) STRICT;



-- Schedules



-- Batches
