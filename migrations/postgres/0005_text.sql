-- Time zones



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



-- Imports
SELECT 1;
