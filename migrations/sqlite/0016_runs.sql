-- Runs and their logs

SELECT 1;



-- Usage and budgets




-- Finishes that wait for a worker




-- Links

-- A removed link keeps its row, so that GitHub's webhook does not add it again.
CREATE TABLE task_links (
    id       INTEGER PRIMARY KEY,
    task_id  INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    url      TEXT NOT NULL,
    title    TEXT NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('', 'draft', 'open', 'merged', 'closed')),
    checks   TEXT NOT NULL CHECK (checks IN ('', 'pending', 'passing', 'failing')),
    outsider INTEGER NOT NULL,
    removed  INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE UNIQUE INDEX task_links_by_task ON task_links (task_id, url);
CREATE INDEX task_links_by_url ON task_links (url);

-- The secret is stored as it is, since checking a signature needs it. secret_id changes with it.
CREATE TABLE github_hooks (
    project_id     INTEGER PRIMARY KEY REFERENCES projects,
    repository     TEXT NOT NULL,
    secret         TEXT NOT NULL,
    secret_id      TEXT NOT NULL,
    secret_made_at INTEGER NOT NULL,
    last_at        INTEGER,
    last_event     TEXT NOT NULL DEFAULT '',
    last_result    TEXT NOT NULL DEFAULT '',
    last_refused   INTEGER NOT NULL DEFAULT FALSE
) STRICT;

CREATE TABLE pull_requests (
    project_id INTEGER NOT NULL REFERENCES projects,
    url        TEXT NOT NULL,
    title      TEXT NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('draft', 'open', 'merged', 'closed')),
    checks     TEXT NOT NULL CHECK (checks IN ('', 'pending', 'passing', 'failing')),
    outsider   INTEGER NOT NULL,
    commit_id  TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    merge_seen INTEGER NOT NULL,
    PRIMARY KEY (project_id, url),
    CHECK (NOT outsider OR title = '')
) STRICT, WITHOUT ROWID;
CREATE INDEX pull_requests_by_commit ON pull_requests (project_id, commit_id);

CREATE TABLE commit_checks (
    project_id INTEGER NOT NULL REFERENCES projects,
    commit_id  TEXT NOT NULL,
    name_hash  TEXT NOT NULL,
    attempt    INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    result     TEXT NOT NULL CHECK (result IN ('pending', 'passing', 'failing')),
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (project_id, commit_id, name_hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX commit_checks_by_expiry ON commit_checks (project_id, expires_at);
