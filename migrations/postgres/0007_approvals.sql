-- Policies

-- A project with no approvals needed has no policy.
ALTER TABLE projects ADD COLUMN approvals_needed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN approvals_not_own BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE projects ADD COLUMN approvals_need_passkey BOOLEAN NOT NULL DEFAULT FALSE;

-- Passkeys

CREATE TABLE passkeys (
    id        TEXT PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES actors
);

-- Standing permissions

-- Decisions

-- Web Push

-- A push channel is a browser's subscription: address is its endpoint, secret its auth secret, and device_key its public key.
ALTER TABLE channels
    DROP CONSTRAINT channels_kind_check,
    ADD CONSTRAINT channels_kind_check CHECK (kind IN ('email', 'ntfy', 'push', 'slack', 'webhook')),
    ADD COLUMN device_name TEXT NOT NULL DEFAULT '',
    ADD COLUMN device_key TEXT NOT NULL DEFAULT '',
    ADD COLUMN cookie_hash TEXT NOT NULL DEFAULT '',
    ADD COLUMN session_hash TEXT NOT NULL DEFAULT '',
    ADD CONSTRAINT channels_device_check
        CHECK ((kind = 'push') = (person_id IS NOT NULL AND device_key <> '' AND cookie_hash <> '' AND session_hash <> ''));
CREATE UNIQUE INDEX devices_by_address ON channels (address) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_cookie ON channels (cookie_hash) WHERE kind = 'push';
CREATE UNIQUE INDEX devices_by_session ON channels (session_hash) WHERE kind = 'push';

-- The one key that signs every node's pushes.
CREATE TABLE push_key (
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    public_key  TEXT NOT NULL,
    private_key TEXT NOT NULL
);
