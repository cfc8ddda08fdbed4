-- Trees



-- Comments and search



-- Archived projects



-- Saved views and colours of labels



-- References between tasks



-- Watching



-- Remote tasks
