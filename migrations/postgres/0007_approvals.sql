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
