-- Time zones

ALTER TABLE projects ADD COLUMN time_zone TEXT NOT NULL DEFAULT 'UTC';
ALTER TABLE actors ADD COLUMN time_zone TEXT NOT NULL DEFAULT ''; -- a person's; empty until they or their browser give one

-- Mentions

CREATE TABLE description_mentions (
    task_id   BIGINT  NOT NULL REFERENCES tasks ON DELETE CASCADE,
    actor_id  BIGINT  NOT NULL REFERENCES actors,
    written   TEXT NOT NULL, -- what followed each @, one to a line; empty once the name is taken out
    author_id BIGINT  REFERENCES actors,
    at        BIGINT  NOT NULL, -- when the actor was told, or 0 if they never were
    PRIMARY KEY (task_id, actor_id)
);
CREATE INDEX description_mentions_by_actor ON description_mentions (actor_id, at);

-- Search

-- The documents of an index, up to last_id, that may still have an earlier release's terms. A server works through them.
CREATE TABLE search_backlog (
    terms_table TEXT PRIMARY KEY CHECK (terms_table IN ('task_terms', 'comment_terms')),
    last_id     BIGINT NOT NULL
);
INSERT INTO search_backlog SELECT 'task_terms', id FROM tasks ORDER BY id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'comment_terms', id FROM comments ORDER BY id DESC LIMIT 1;

-- Imports

-- Hashes by which an import recognises a task that was deleted, so that it is not added again.
CREATE TABLE deleted_origins (
    project_id BIGINT NOT NULL REFERENCES projects,
    hash       TEXT NOT NULL,
    PRIMARY KEY (project_id, hash)
);
