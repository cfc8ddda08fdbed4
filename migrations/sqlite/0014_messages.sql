-- A person's comment as a message to one assistant, with its receipt.
CREATE TABLE messages (
    comment_id   INTEGER NOT NULL REFERENCES comments ON DELETE CASCADE,
    assistant_id INTEGER NOT NULL REFERENCES actors,
    task_id      INTEGER NOT NULL, -- the comment's
    seen_at      INTEGER,
    PRIMARY KEY (comment_id, assistant_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX messages_unseen_by_task ON messages (task_id, assistant_id, comment_id) WHERE seen_at IS NULL;
CREATE INDEX messages_unseen_by_assistant ON messages (assistant_id, comment_id) WHERE seen_at IS NULL;
