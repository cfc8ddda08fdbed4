-- Policies

-- A project with no approvals needed has no policy.
ALTER TABLE projects ADD COLUMN approvals_needed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN approvals_not_own INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE projects ADD COLUMN approvals_need_passkey INTEGER NOT NULL DEFAULT FALSE;

-- A policy with no approvers lets any member approve.
CREATE TABLE approvers (
    project_id INTEGER NOT NULL REFERENCES projects,
    person_id  INTEGER NOT NULL REFERENCES actors,
    PRIMARY KEY (project_id, person_id)
) STRICT, WITHOUT ROWID;

-- The number needed follows the policy while the question is open, and is zero if none governs it.
ALTER TABLE questions ADD COLUMN approvals_needed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE questions ADD COLUMN too_few_approvers INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE questions ADD COLUMN edited_by INTEGER REFERENCES actors; -- under a policy, an open question can have an edit
DROP INDEX questions_in_inbox;
CREATE INDEX questions_in_inbox ON questions (project_id, approvals_needed, addressed, owner_id, id) WHERE state = 'open';

CREATE TABLE approvals (
    id          INTEGER PRIMARY KEY,
    question_id INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    person_id   INTEGER NOT NULL REFERENCES actors,
    at          INTEGER NOT NULL,
    passkey     INTEGER NOT NULL,
    void        INTEGER NOT NULL, -- it is kept for its note
    imported    INTEGER NOT NULL,
    note        TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_by_question ON approvals (question_id, id);
CREATE UNIQUE INDEX approvals_once ON approvals (question_id, person_id) WHERE NOT void AND NOT imported;

-- Those for whom an open question waits under a policy. Inboxes and notices read it; whether an approval counts never does.
CREATE TABLE awaited (
    question_id INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    person_id   INTEGER NOT NULL REFERENCES actors,
    PRIMARY KEY (question_id, person_id)
) STRICT, WITHOUT ROWID;

-- Passkeys

CREATE TABLE passkeys (
    id           TEXT PRIMARY KEY, -- a hash of the credential's id
    person_id    INTEGER NOT NULL REFERENCES actors,
    host         TEXT NOT NULL, -- the host name that it was made for
    name         TEXT NOT NULL,
    credential   TEXT NOT NULL, -- JSON: the public key, its flags and its count of uses
    created_at   INTEGER NOT NULL,
    last_used_at INTEGER
) STRICT;
CREATE INDEX passkeys_by_person ON passkeys (person_id, created_at);

CREATE TABLE passkey_challenges (
    hash         TEXT PRIMARY KEY,
    purpose      TEXT NOT NULL, -- sign_in, adding, or a hash of what is to be confirmed
    holder       TEXT NOT NULL, -- the session's hash, or for a sign-in the network address
    site         TEXT NOT NULL,
    passkey_name TEXT NOT NULL, -- of the passkey that is being added, or empty
    expires_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX passkey_challenges_by_holder ON passkey_challenges (holder, expires_at);

-- The random id by which authenticators know a person.
ALTER TABLE actors ADD COLUMN passkey_handle TEXT NOT NULL DEFAULT '';
-- Set if the person has gone to the provider in order to add a passkey.
ALTER TABLE trips ADD COLUMN passkey_name TEXT NOT NULL DEFAULT '';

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
