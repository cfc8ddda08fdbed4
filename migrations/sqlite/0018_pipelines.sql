-- Retries and result schemas



-- Templates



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
