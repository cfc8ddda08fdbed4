-- Policies

-- A project with no approvals needed has no policy.
ALTER TABLE projects ADD COLUMN approvals_needed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN approvals_not_own INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE projects ADD COLUMN approvals_need_passkey INTEGER NOT NULL DEFAULT FALSE;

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

-- Decisions

-- Web Push
