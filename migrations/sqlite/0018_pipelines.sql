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



-- Schedules



-- Batches
