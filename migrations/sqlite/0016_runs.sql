-- Runs and their logs

SELECT 1;



-- Usage and budgets

-- Money is in millionths of a US dollar. A budget of 0 is none.
ALTER TABLE projects ADD COLUMN budget INTEGER NOT NULL DEFAULT 0;

-- The usage of a task's runs and of all the runs beneath it.
CREATE TABLE task_usage (
    task_id       INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          INTEGER NOT NULL
) STRICT;

-- These two keep the usage of deleted tasks. Days and months are those of the project's time zone when the usage was reported.
CREATE TABLE project_usage (
    project_id    INTEGER NOT NULL REFERENCES projects,
    day           TEXT NOT NULL, -- 2026-12-31
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          INTEGER NOT NULL,
    PRIMARY KEY (project_id, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE assistant_usage (
    project_id    INTEGER NOT NULL REFERENCES projects,
    assistant_id  INTEGER NOT NULL REFERENCES actors,
    month         TEXT NOT NULL, -- 2026-12
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost          INTEGER NOT NULL,
    PRIMARY KEY (project_id, assistant_id, month)
) STRICT, WITHOUT ROWID;




-- Finishes that wait for a worker




-- Links



