-- Trees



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
