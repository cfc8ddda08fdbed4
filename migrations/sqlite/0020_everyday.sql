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



-- Archived projects



-- Saved views and colours of labels

-- A label without a colour has the one that follows from its name.
ALTER TABLE labels ADD COLUMN colour TEXT NOT NULL DEFAULT ''
    CHECK (colour IN ('', 'red', 'pink', 'purple', 'indigo', 'blue', 'teal', 'green', 'grey'));
CREATE INDEX labels_coloured ON labels (project_id) WHERE colour <> '';



-- References between tasks



-- Watching



-- Remote tasks
