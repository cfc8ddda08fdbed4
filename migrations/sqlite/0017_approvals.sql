-- Policies

-- A project with no approvals needed has no policy.
ALTER TABLE projects ADD COLUMN approvals_needed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN approvals_not_own INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE projects ADD COLUMN approvals_need_passkey INTEGER NOT NULL DEFAULT FALSE;

-- Passkeys

CREATE TABLE passkeys (
    id        TEXT PRIMARY KEY,
    person_id INTEGER NOT NULL REFERENCES actors
) STRICT;

-- Standing permissions

-- What the call of a permission prompt would do.
CREATE TABLE prompt_actions (
    question_id INTEGER PRIMARY KEY REFERENCES questions ON DELETE CASCADE,
    action      TEXT NOT NULL, -- JSON
    covered     INTEGER NOT NULL DEFAULT FALSE -- the prompt was withdrawn because a new permission covers it
) STRICT;

CREATE TABLE standing_permissions (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id    TEXT NOT NULL UNIQUE,
    assistant_id INTEGER NOT NULL REFERENCES actors,
    maker_id     INTEGER NOT NULL REFERENCES actors,
    project_id   INTEGER NOT NULL REFERENCES projects,
    task_id      INTEGER REFERENCES tasks ON DELETE CASCADE, -- NULL: the whole project
    question_id  INTEGER NOT NULL UNIQUE REFERENCES questions ON DELETE CASCADE,
    rule         TEXT NOT NULL, -- JSON
    made_at      INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL,
    use_count    INTEGER NOT NULL DEFAULT 0,
    last_use_at  INTEGER,
    ending       TEXT NOT NULL DEFAULT '',
    ended_at     INTEGER,
    revoked_by   INTEGER REFERENCES actors
) STRICT;
CREATE INDEX standing_to_match ON standing_permissions (assistant_id, project_id, id) WHERE ended_at IS NULL;
CREATE INDEX standing_in_force ON standing_permissions (id) WHERE ended_at IS NULL;
CREATE INDEX standing_by_maker ON standing_permissions (maker_id, id);
CREATE INDEX standing_by_task ON standing_permissions (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX events_of_permission ON events (subject_id, id) WHERE kind = 'permission.used';

-- Decisions

-- Web Push
