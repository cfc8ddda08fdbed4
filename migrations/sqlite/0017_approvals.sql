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
    id        TEXT PRIMARY KEY,
    person_id INTEGER NOT NULL REFERENCES actors
) STRICT;

-- Standing permissions

-- Decisions

-- Web Push
