-- Trees



-- Comments and search



-- Archived projects

-- store.ProjectState explains the states. The key of a project that is deleting or deleted has a suffix, as in WEB~7.
ALTER TABLE projects ADD COLUMN state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'archived', 'deleting', 'deleted'));
ALTER TABLE projects ADD COLUMN archived_at INTEGER;



-- Saved views and colours of labels



-- References between tasks



-- Watching



-- Remote tasks

ALTER TABLE runs ADD COLUMN abandoned INTEGER NOT NULL DEFAULT FALSE;

-- What a worker needs to stop the work that an abandoned run left going elsewhere. A row outlives its task and its project.
CREATE TABLE abandoned_sessions (
    id           INTEGER PRIMARY KEY,
    project_id   INTEGER REFERENCES projects ON DELETE SET NULL,
    assistant_id INTEGER NOT NULL REFERENCES actors,
    session      TEXT NOT NULL,
    checkpoint   TEXT NOT NULL,
    at           INTEGER NOT NULL
) STRICT;
CREATE INDEX abandoned_sessions_by_time ON abandoned_sessions (at);
