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

-- Decisions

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
