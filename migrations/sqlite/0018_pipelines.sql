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

CREATE TABLE schedules (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id    TEXT NOT NULL UNIQUE,
    project_id   INTEGER NOT NULL REFERENCES projects,
    template_id  INTEGER NOT NULL REFERENCES templates ON DELETE CASCADE,
    owner_id     INTEGER NOT NULL REFERENCES actors,
    version      INTEGER NOT NULL,
    cron         TEXT NOT NULL,
    inputs       TEXT NOT NULL, -- JSON
    state        TEXT NOT NULL CHECK (state IN ('active', 'paused', 'stopped')),
    problem      TEXT NOT NULL,
    next_at      INTEGER,
    last_task_id INTEGER REFERENCES tasks ON DELETE SET NULL,
    CHECK ((state = 'active') = (next_at IS NOT NULL))
) STRICT;
CREATE INDEX schedules_by_project ON schedules (project_id, id);
CREATE INDEX schedules_by_template ON schedules (template_id);
CREATE INDEX schedules_by_next ON schedules (next_at, id) WHERE next_at IS NOT NULL;
CREATE INDEX schedules_by_last_task ON schedules (last_task_id) WHERE last_task_id IS NOT NULL;
CREATE INDEX schedules_with_problems ON schedules (project_id, id) WHERE problem <> '';

CREATE TABLE firings (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    due         INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    result      TEXT NOT NULL CHECK (result IN ('started', 'skipped', 'refused')),
    task_id     INTEGER REFERENCES tasks ON DELETE SET NULL,
    note        TEXT NOT NULL
) STRICT;
CREATE INDEX firings_by_schedule ON firings (schedule_id, id);
CREATE INDEX firings_by_task ON firings (task_id) WHERE task_id IS NOT NULL;


-- Batches
