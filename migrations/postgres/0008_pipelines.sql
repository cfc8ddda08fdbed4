-- Retries and result schemas

-- A step whose retries are NULL, or that has no schema, has its group's.
ALTER TABLE tasks ADD COLUMN retries BIGINT;
ALTER TABLE tasks ADD COLUMN has_result_schema BOOLEAN NOT NULL DEFAULT FALSE;
-- Set on a failure after which the task was tried again by itself.
ALTER TABLE outcomes ADD COLUMN retried BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE result_schemas (
    task_id BIGINT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    body    TEXT NOT NULL
);



-- Templates



-- Schedules



-- Batches
