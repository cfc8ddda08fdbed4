-- Runs and their logs

-- A run is a claim seen as a record. One that was imported has no row in claims.
CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    claim_id      TEXT NOT NULL UNIQUE,
    task_id       INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    assistant_id  INTEGER NOT NULL REFERENCES actors,
    instance      TEXT NOT NULL,
    started_at    INTEGER NOT NULL,
    ended_at      INTEGER,
    ending        TEXT NOT NULL DEFAULT '', -- empty while it goes on
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost_micros   INTEGER NOT NULL DEFAULT 0, -- millionths of a US dollar
    commit_hash   TEXT NOT NULL DEFAULT '',
    session       TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX runs_by_task ON runs (task_id, id);

-- Earlier claims did not store when they ended, so that comes from the task's history.
INSERT INTO runs (claim_id, task_id, assistant_id, instance, started_at, ending, ended_at)
SELECT c.id, c.task_id, c.assistant_id, c.instance, c.created_at, c.ending, CASE WHEN c.ending <> '' THEN COALESCE((
        SELECT min(e.at) FROM events e WHERE e.task_id = c.task_id
            AND e.id > (SELECT min(id) FROM events WHERE task_id = c.task_id AND kind = 'claimed' AND at >= c.created_at)
            AND (e.kind IN ('released', 'ended') OR e.kind = 'asked' AND e.subject_id = c.review_id)
    ), c.created_at) END
FROM claims c ORDER BY c.created_at, c.ending = '';

-- A log's text is its chunks, and then its tail.
CREATE TABLE logs (
    run_id     INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    received   INTEGER NOT NULL, -- bytes that the holder has sent
    cleaner    TEXT NOT NULL, -- JSON: what the last append left unfinished, such as half a character
    tail_start INTEGER NOT NULL,
    tail       TEXT NOT NULL
) STRICT;

CREATE TABLE log_chunks (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    start  INTEGER NOT NULL, -- in bytes; there is a gap where a long log's middle was cut out
    text   TEXT NOT NULL,
    PRIMARY KEY (run_id, start)
) STRICT;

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

-- A held claim has a row here if its worker applies its finish, after saving the work.
CREATE TABLE deferred_finishes (
    claim_id TEXT PRIMARY KEY REFERENCES claims ON DELETE CASCADE,
    outcome  TEXT NOT NULL DEFAULT '', -- empty until the command has finished the task
    summary  TEXT NOT NULL DEFAULT '',
    result   TEXT NOT NULL DEFAULT ''
) STRICT;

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
