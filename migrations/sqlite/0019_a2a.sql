-- Submit-only tokens

-- Set when an assistant is made, and never changed. It limits all of that assistant's tokens.
ALTER TABLE actors ADD COLUMN submit_only INTEGER NOT NULL DEFAULT 0;



-- Delegations

-- A task that an assistant sent over A2A. Once it has ended, the row no longer follows the task.
CREATE TABLE delegations (
    task_id     INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    project_id  INTEGER NOT NULL REFERENCES projects,
    sender_id   INTEGER NOT NULL REFERENCES actors,
    context_id  TEXT NOT NULL,
    state       TEXT NOT NULL CHECK (state IN ('submitted', 'working', 'completed', 'failed', 'cancelled')),
    attempt     INTEGER NOT NULL,
    status_hash TEXT NOT NULL, -- of what its status says, so that changed_at moves only when that does
    changed_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX delegations_by_change ON delegations (sender_id, project_id, changed_at, task_id);
CREATE INDEX delegations_by_context ON delegations (sender_id, project_id, context_id, changed_at, task_id);
CREATE INDEX delegations_by_state ON delegations (sender_id, project_id, state, changed_at, task_id);

-- A message from the sender, or a question that the sender was sent.
CREATE TABLE delegation_messages (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id     INTEGER NOT NULL REFERENCES delegations ON DELETE CASCADE,
    question_id INTEGER REFERENCES questions ON DELETE CASCADE,
    message     TEXT NOT NULL -- JSON, without the content of files
) STRICT;
CREATE INDEX delegation_messages_by_task ON delegation_messages (task_id, id);
CREATE UNIQUE INDEX delegation_messages_by_question ON delegation_messages (question_id, task_id);

-- What a delegation had when it ended: a file, or else the result of one attempt, of its task or of a step.
CREATE TABLE delegation_artifacts (
    task_id       INTEGER NOT NULL REFERENCES delegations ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    source_id     INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    attempt       INTEGER NOT NULL,
    has_schema    INTEGER NOT NULL,
    attachment_id INTEGER REFERENCES attachments ON DELETE CASCADE,
    PRIMARY KEY (task_id, position)
) STRICT;
CREATE INDEX delegation_artifacts_by_source ON delegation_artifacts (source_id);
CREATE INDEX delegation_artifacts_by_attachment ON delegation_artifacts (attachment_id);



-- Pushes

-- An A2A push configuration is a channel of a token and a task, and of no person or project.
CREATE TABLE new_channels (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id    TEXT NOT NULL UNIQUE,
    kind         TEXT NOT NULL CHECK (kind IN ('a2a', 'email', 'ntfy', 'push', 'slack', 'webhook')),
    person_id    INTEGER REFERENCES actors,
    project_id   INTEGER REFERENCES projects,
    address      TEXT NOT NULL,
    secret       TEXT NOT NULL, -- it signs, encrypts or is sent, so it cannot be hashed
    failures     INTEGER NOT NULL DEFAULT 0, -- in a row
    next_at      INTEGER NOT NULL, -- nothing is sent before this
    held_until   INTEGER NOT NULL, -- a server is sending
    state        TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'unconfirmed', 'off')),
    device_name  TEXT NOT NULL DEFAULT '',
    device_key   TEXT NOT NULL DEFAULT '',
    cookie_hash  TEXT NOT NULL DEFAULT '', -- of the secret that identifies the browser from one session to the next
    session_hash TEXT NOT NULL DEFAULT '', -- the browser's latest session, which may have expired and been deleted
    token_hash   TEXT REFERENCES tokens ON DELETE CASCADE,
    task_id      INTEGER REFERENCES tasks ON DELETE CASCADE,
    config_id    TEXT NOT NULL DEFAULT '',
    auth_scheme  TEXT NOT NULL DEFAULT '',
    auth_secret  TEXT NOT NULL DEFAULT '',
    told         TEXT NOT NULL DEFAULT '', -- the state that was last queued
    ended_at     INTEGER, -- when the task's end was queued
    CHECK (kind = 'a2a' OR (person_id IS NULL) <> (project_id IS NULL)),
    CHECK ((kind = 'a2a') = (token_hash IS NOT NULL AND task_id IS NOT NULL AND person_id IS NULL AND project_id IS NULL)),
    CHECK ((kind = 'push') = (person_id IS NOT NULL AND device_key <> '' AND cookie_hash <> '' AND session_hash <> ''))
) STRICT;
-- The sequence is kept too, so that no removed channel's id is used again.
INSERT INTO sqlite_sequence (name, seq) SELECT 'new_channels', seq FROM sqlite_sequence WHERE name = 'channels';
INSERT INTO new_channels (id, public_id, kind, person_id, project_id, address, secret, failures, next_at, held_until, state,
        device_name, device_key, cookie_hash, session_hash)
    SELECT id, public_id, kind, person_id, project_id, address, secret, failures, next_at, held_until, state,
        device_name, device_key, cookie_hash, session_hash FROM channels;
DROP TABLE channels;
ALTER TABLE new_channels RENAME TO channels;
CREATE INDEX channels_by_person ON channels (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX channels_by_project ON channels (project_id) WHERE project_id IS NOT NULL;
CREATE UNIQUE INDEX devices_by_address ON channels (address) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_cookie ON channels (cookie_hash) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_session ON channels (session_hash) WHERE kind = 'push';
CREATE INDEX channels_but_callbacks ON channels (id) WHERE kind <> 'a2a';
CREATE UNIQUE INDEX callbacks_by_task ON channels (task_id, token_hash, config_id) WHERE task_id IS NOT NULL;
CREATE INDEX callbacks_by_token ON channels (token_hash) WHERE token_hash IS NOT NULL;
CREATE INDEX callbacks_by_time ON channels (next_at) WHERE kind = 'a2a';



-- Remote tasks

-- What a worker needs, besides the session, to go on with a run's work.
ALTER TABLE runs ADD COLUMN checkpoint TEXT NOT NULL DEFAULT '';
