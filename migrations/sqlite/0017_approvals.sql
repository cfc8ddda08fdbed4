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

-- An approval or a review that has ended. While its question exists, the texts and files are read from there. They are
-- copied here when its task is deleted.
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
    note             TEXT NOT NULL DEFAULT '',
    details          TEXT NOT NULL DEFAULT '',
    exact_action     TEXT NOT NULL DEFAULT '',
    edited           TEXT
) STRICT;
-- The columns after the id let a filtered list pass over a decision without reading its row.
CREATE INDEX decisions_by_project ON decisions (project_id, ended_at, id, kind, state, permission, ended_by, approvals_needed);
CREATE INDEX decisions_by_asker ON decisions (asked_by, project_id, ended_at, id);
CREATE INDEX decisions_by_decider ON decisions (ended_by, project_id);
CREATE INDEX decisions_by_origin ON decisions (origin, project_id);

CREATE TABLE decision_approvals (
    decision_id INTEGER NOT NULL REFERENCES decisions,
    position    INTEGER NOT NULL,
    person_id   INTEGER NOT NULL REFERENCES actors,
    at          INTEGER NOT NULL,
    passkey     INTEGER NOT NULL,
    note        TEXT NOT NULL,
    PRIMARY KEY (decision_id, position)
) STRICT;
CREATE INDEX decision_approvals_by_person ON decision_approvals (person_id, decision_id);

INSERT INTO decisions (public_id, origin, project_id, question_id, kind, state, permission, imported, asked_by, asked_at, ended_by, ended_at,
    task_key, task_title)
SELECT q.public_id, q.public_id, p.id, q.id, q.kind, q.state, q.permission, q.imported, q.asked_by, q.asked_at, q.ended_by,
    COALESCE(q.ended_at, q.asked_at), p.key || '-' || t.number, t.title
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
