-- Trees

-- A parent's subtasks are ordered by step_rank, and then by id.
ALTER TABLE tasks ADD COLUMN step_rank INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_step ON tasks (parent_id, step_rank, id) WHERE parent_id IS NOT NULL;

-- A task that was sent to another project, and its copy there.
CREATE TABLE sent_tasks (
    copy_id     INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    original_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE
);
CREATE INDEX sent_tasks_by_original ON sent_tasks (original_id, copy_id);



-- Comments and search

ALTER TABLE comments ADD COLUMN edited_at INTEGER;
-- A comment that was copied to another project or to a step holds the public id of the first original, which may be gone.
ALTER TABLE comments ADD COLUMN copy_of TEXT;
CREATE INDEX comments_by_original ON comments (copy_of) WHERE copy_of IS NOT NULL;
ALTER TABLE mentions ADD COLUMN added_at INTEGER; -- set if an edit added the name

-- docid is the task's id for its outcomes, and the question's for a question.
CREATE VIRTUAL TABLE outcome_terms USING fts4(terms, matchinfo=fts3);
INSERT INTO outcome_terms (outcome_terms) VALUES ('automerge=4');
CREATE VIRTUAL TABLE question_terms USING fts4(terms, matchinfo=fts3);
INSERT INTO question_terms (question_terms) VALUES ('automerge=4');

-- Everything is read again: tasks for their checklists, and tasks and comments for the keys that they name.
DROP TABLE search_backlog;
CREATE TABLE search_backlog (
    terms_table TEXT PRIMARY KEY CHECK (terms_table IN ('task_terms', 'comment_terms', 'outcome_terms', 'question_terms')),
    last_id     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO search_backlog SELECT 'task_terms', id FROM tasks ORDER BY id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'comment_terms', id FROM comments ORDER BY id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'outcome_terms', task_id FROM outcomes ORDER BY task_id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'question_terms', id FROM questions ORDER BY id DESC LIMIT 1;


-- Archived projects

-- store.ProjectState explains the states. The key of a project that is deleting or deleted has a suffix, as in WEB~7.
ALTER TABLE projects ADD COLUMN state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'archived', 'deleting', 'deleted'));
ALTER TABLE projects ADD COLUMN archived_at INTEGER;



-- Saved views and colours of labels

CREATE TABLE saved_views (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id   TEXT NOT NULL UNIQUE,
    project_id  INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    owner_id    INTEGER REFERENCES actors,
    shared      INTEGER NOT NULL,
    name        TEXT NOT NULL,
    name_key    TEXT NOT NULL,
    label       TEXT NOT NULL, -- by name, so that the view can say which label was deleted
    label_key   TEXT NOT NULL,
    assignee_id INTEGER REFERENCES actors,
    parent_id   INTEGER REFERENCES tasks ON DELETE SET NULL,
    settings    TEXT NOT NULL -- JSON: everything else
) STRICT;
CREATE INDEX saved_views_by_project ON saved_views (project_id, shared, owner_id);
CREATE INDEX saved_views_by_parent ON saved_views (parent_id) WHERE parent_id IS NOT NULL;

-- When a task's present attempt ended, so that a board finds its recent cards without reading the old ones.
ALTER TABLE tasks ADD COLUMN ended_at INTEGER;
UPDATE tasks SET ended_at = COALESCE((SELECT o.at FROM outcomes o WHERE o.task_id = tasks.id AND o.attempt = tasks.attempt), updated_at)
    WHERE status IN ('completed', 'failed', 'cancelled');
CREATE INDEX tasks_by_ending ON tasks (column_id, (-ended_at), rank, id, parent_id) WHERE NOT archived AND ended_at IS NOT NULL;
-- A label without a colour has the one that follows from its name.
ALTER TABLE labels ADD COLUMN colour TEXT NOT NULL DEFAULT ''
    CHECK (colour IN ('', 'red', 'pink', 'purple', 'indigo', 'blue', 'teal', 'green', 'grey'));
CREATE INDEX labels_coloured ON labels (project_id) WHERE colour <> '';



-- References between tasks

-- The keys that descriptions and comments name.
CREATE TABLE task_references (
    task_id    INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    comment_id INTEGER NOT NULL, -- zero for the description
    target     TEXT NOT NULL, -- a key, which no task need have
    PRIMARY KEY (task_id, comment_id, target)
) STRICT, WITHOUT ROWID;
CREATE INDEX task_references_by_target ON task_references (target, task_id);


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

ALTER TABLE runs ADD COLUMN abandoned INTEGER NOT NULL DEFAULT FALSE;

-- What a worker needs to stop the work that an abandoned run left going elsewhere. A row outlives its task and its project.
CREATE TABLE abandoned_sessions (
    id           INTEGER PRIMARY KEY,
    project_id   INTEGER REFERENCES projects ON DELETE SET NULL,
    assistant_id INTEGER NOT NULL REFERENCES actors,
    session      TEXT NOT NULL,
    checkpoint   TEXT NOT NULL,
    at           INTEGER NOT NULL
) STRICT;
CREATE INDEX abandoned_sessions_by_time ON abandoned_sessions (at);
