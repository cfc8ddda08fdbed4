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

-- An approval or a review that has ended. While its question exists, the texts but the note, and the files, are read from there.
-- They are copied here when its task is deleted.
CREATE TABLE decisions (
    id               INTEGER PRIMARY KEY,
    public_id        TEXT NOT NULL UNIQUE, -- its question's
    origin           TEXT NOT NULL,        -- the id that it had where it was made, by which an import knows it
    project_id       INTEGER NOT NULL REFERENCES projects,
    question_id      INTEGER UNIQUE REFERENCES questions,
    kind             TEXT NOT NULL CHECK (kind IN ('approval', 'review')),
    state            TEXT NOT NULL CHECK (state IN ('accepted', 'declined', 'expired', 'withdrawn')),
    permission       INTEGER NOT NULL,
    imported         INTEGER NOT NULL,
    asked_by         INTEGER REFERENCES actors, -- NULL: the board
    asked_at         INTEGER NOT NULL,
    ended_by         INTEGER REFERENCES actors,
    ended_at         INTEGER NOT NULL,
    approvals_needed INTEGER NOT NULL DEFAULT 0,
    passkey          INTEGER NOT NULL DEFAULT FALSE,
    blanked_by       INTEGER REFERENCES actors, -- NULL: the command line
    blanked_at       INTEGER,
    -- SQLite cannot hash, so this is empty for a decision from before this table, until its text is moved or blanked.
    sha256           TEXT NOT NULL DEFAULT '',
    task_key         TEXT NOT NULL,
    task_title       TEXT NOT NULL,
    prompt           TEXT NOT NULL DEFAULT '',
    files            TEXT NOT NULL DEFAULT 'null', -- JSON
    note             TEXT NOT NULL, -- with those of all its approvers
    details          TEXT NOT NULL DEFAULT '',
    exact_action     TEXT NOT NULL DEFAULT '',
    edited           TEXT
) STRICT;
-- The columns after the id let a filtered list pass over a decision without reading its row.
CREATE INDEX decisions_by_project ON decisions (project_id, ended_at, id, kind, state, permission, ended_by);
CREATE INDEX decisions_by_asker ON decisions (asked_by, project_id, ended_at, id);
CREATE INDEX decisions_by_decider ON decisions (ended_by, project_id);
CREATE INDEX decisions_by_origin ON decisions (origin, project_id);
CREATE INDEX decisions_by_time ON decisions (ended_at, id);

CREATE TABLE decision_approvals (
    decision_id INTEGER NOT NULL REFERENCES decisions,
    position    INTEGER NOT NULL,
    person_id   INTEGER NOT NULL REFERENCES actors,
    at          INTEGER NOT NULL,
    passkey     INTEGER NOT NULL,
    PRIMARY KEY (decision_id, position)
) STRICT;
CREATE INDEX decision_approvals_by_person ON decision_approvals (person_id, decision_id);

INSERT INTO decisions (public_id, origin, project_id, question_id, kind, state, permission, imported, asked_by, asked_at, ended_by, ended_at,
    task_key, task_title, note)
SELECT q.public_id, q.public_id, p.id, q.id, q.kind, q.state, q.permission, q.imported, q.asked_by, q.asked_at, q.ended_by,
    COALESCE(q.ended_at, q.asked_at), p.key || '-' || t.number, t.title, q.note
FROM questions q JOIN tasks t ON t.id = q.task_id JOIN projects p ON p.id = t.project_id
WHERE q.kind IN ('approval', 'review') AND q.state <> 'open' ORDER BY q.ended_at, q.id;

-- When each question of any kind last changed. A decision takes over the row of a question that is deleted.
CREATE TABLE question_changes (
    id          INTEGER PRIMARY KEY,
    project_id  INTEGER NOT NULL REFERENCES projects,
    question_id INTEGER UNIQUE REFERENCES questions ON DELETE CASCADE,
    decision_id INTEGER UNIQUE REFERENCES decisions,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    changed_at  INTEGER NOT NULL, -- 0 until its transaction is about to commit
    CHECK ((question_id IS NULL) <> (decision_id IS NULL))
) STRICT;
CREATE INDEX question_changes_by_time ON question_changes (changed_at, id);
CREATE INDEX question_changes_by_project ON question_changes (project_id, changed_at, id, kind, state);

INSERT INTO question_changes (project_id, question_id, kind, state, changed_at)
SELECT t.project_id, q.id, q.kind, q.state, COALESCE(q.ended_at, q.asked_at) FROM questions q JOIN tasks t ON t.id = q.task_id ORDER BY q.id;
-- A file can give any date, and one in the future would keep pollers from ever seeing a later change.
UPDATE question_changes SET changed_at = unixepoch() * 1000
WHERE changed_at > unixepoch() * 1000 AND question_id IN (SELECT id FROM questions WHERE imported);

-- One row: the latest changed_at that was given out.
CREATE TABLE question_clock (at INTEGER NOT NULL) STRICT;
INSERT INTO question_clock SELECT COALESCE(max(changed_at), 0) FROM question_changes;

-- Web Push

-- A push channel is a browser's subscription: address is its endpoint, secret its auth secret, and device_key its public key.
CREATE TABLE new_channels (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id    TEXT NOT NULL UNIQUE,
    kind         TEXT NOT NULL CHECK (kind IN ('email', 'ntfy', 'push', 'slack', 'webhook')),
    person_id    INTEGER REFERENCES actors,
    project_id   INTEGER REFERENCES projects,
    address      TEXT NOT NULL,
    secret       TEXT NOT NULL, -- it signs or encrypts, so it cannot be hashed
    failures     INTEGER NOT NULL DEFAULT 0, -- in a row
    next_at      INTEGER NOT NULL, -- nothing is sent before this
    held_until   INTEGER NOT NULL, -- a server is sending
    state        TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'unconfirmed', 'off')),
    device_name  TEXT NOT NULL DEFAULT '',
    device_key   TEXT NOT NULL DEFAULT '',
    cookie_hash  TEXT NOT NULL DEFAULT '', -- of the secret that identifies the browser from one session to the next
    session_hash TEXT NOT NULL DEFAULT '', -- the browser's latest session, which may have expired and been deleted
    CHECK ((person_id IS NULL) <> (project_id IS NULL)),
    CHECK ((kind = 'push') = (person_id IS NOT NULL AND device_key <> '' AND cookie_hash <> '' AND session_hash <> ''))
) STRICT;
-- The sequence is kept too, so that no removed channel's id is used again.
INSERT INTO sqlite_sequence (name, seq) SELECT 'new_channels', seq FROM sqlite_sequence WHERE name = 'channels';
INSERT INTO new_channels (id, public_id, kind, person_id, project_id, address, secret, failures, next_at, held_until, state)
    SELECT id, public_id, kind, person_id, project_id, address, secret, failures, next_at, held_until, state FROM channels;
DROP TABLE channels;
ALTER TABLE new_channels RENAME TO channels;
CREATE INDEX channels_by_person ON channels (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX channels_by_project ON channels (project_id) WHERE project_id IS NOT NULL;
CREATE UNIQUE INDEX devices_by_address ON channels (address) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_cookie ON channels (cookie_hash) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_session ON channels (session_hash) WHERE kind = 'push';

-- The one key that signs every node's pushes.
CREATE TABLE push_key (
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    public_key  TEXT NOT NULL,
    private_key TEXT NOT NULL
) STRICT;
