-- Trees

-- A parent's subtasks are ordered by step_rank, and then by id.
ALTER TABLE tasks ADD COLUMN step_rank BIGINT NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_step ON tasks (parent_id, step_rank, id) WHERE parent_id IS NOT NULL;

-- A task that was sent to another project, and its copy there.
CREATE TABLE sent_tasks (
    copy_id     BIGINT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    original_id BIGINT NOT NULL REFERENCES tasks ON DELETE CASCADE
);
CREATE INDEX sent_tasks_by_original ON sent_tasks (original_id, copy_id);



-- Comments and search

ALTER TABLE comments ADD COLUMN edited_at BIGINT;
ALTER TABLE mentions ADD COLUMN added_at BIGINT; -- set if an edit added the name

-- docid is the task's id for its outcomes, and the question's for a question.
CREATE TABLE outcome_terms (
    docid BIGINT PRIMARY KEY,
    terms TEXT NOT NULL,
    words TSVECTOR NOT NULL GENERATED ALWAYS AS (words_of(terms)) STORED
);
CREATE INDEX outcome_terms_by_word ON outcome_terms USING gin (words);
CREATE TABLE question_terms (
    docid BIGINT PRIMARY KEY,
    terms TEXT NOT NULL,
    words TSVECTOR NOT NULL GENERATED ALWAYS AS (words_of(terms)) STORED
);
CREATE INDEX question_terms_by_word ON question_terms USING gin (words);

-- Everything is read again: tasks for their checklists, and tasks and comments for the keys that they name.
DROP TABLE search_backlog;
CREATE TABLE search_backlog (
    terms_table TEXT PRIMARY KEY CHECK (terms_table IN ('task_terms', 'comment_terms', 'outcome_terms', 'question_terms')),
    last_id     BIGINT NOT NULL
);
INSERT INTO search_backlog SELECT 'task_terms', id FROM tasks ORDER BY id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'comment_terms', id FROM comments ORDER BY id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'outcome_terms', task_id FROM outcomes ORDER BY task_id DESC LIMIT 1;
INSERT INTO search_backlog SELECT 'question_terms', id FROM questions ORDER BY id DESC LIMIT 1;


-- Archived projects



-- Saved views and colours of labels



-- References between tasks

-- The keys that descriptions and comments name.
CREATE TABLE task_references (
    task_id    BIGINT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    comment_id BIGINT NOT NULL, -- zero for the description
    target     TEXT NOT NULL, -- a key, which no task need have
    PRIMARY KEY (task_id, comment_id, target)
);
CREATE INDEX task_references_by_target ON task_references (target, task_id);


-- Watching



-- Remote tasks
