-- Trees



-- Comments and search



-- Archived projects



-- Saved views and colours of labels



-- References between tasks



-- Watching

CREATE TABLE watches (
    id        INTEGER PRIMARY KEY,
    task_id   INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES actors,
    UNIQUE (task_id, person_id)
) STRICT;
CREATE INDEX watches_by_person ON watches (person_id, id);

-- A comment on a watched task, or without a comment the ending of that attempt. It is kept for a week.
CREATE TABLE watch_news (
    id         INTEGER PRIMARY KEY,
    task_id    INTEGER NOT NULL,
    person_id  INTEGER NOT NULL,
    comment_id INTEGER REFERENCES comments ON DELETE CASCADE,
    attempt    INTEGER NOT NULL,
    author_id  INTEGER REFERENCES actors,
    at         INTEGER NOT NULL,
    FOREIGN KEY (task_id, person_id) REFERENCES watches (task_id, person_id) ON DELETE CASCADE
) STRICT;
CREATE INDEX watch_news_by_watch ON watch_news (person_id, task_id, id);
CREATE INDEX watch_news_by_comment ON watch_news (comment_id) WHERE comment_id IS NOT NULL;
CREATE INDEX watch_news_by_time ON watch_news (at);

-- What a person's change replaced, for the minutes in which they can undo it.
CREATE TABLE undos (
    id        TEXT PRIMARY KEY,
    person_id INTEGER NOT NULL REFERENCES actors,
    task_id   INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    at        INTEGER NOT NULL,
    replaced  TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX undos_by_task ON undos (task_id);
CREATE INDEX undos_by_time ON undos (at);



-- Remote tasks
