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



-- Remote tasks
