-- Of a column's task_count: the subtasks, which a board shows inside their parents' cards, and the groups, which count against no limit.
ALTER TABLE columns ADD COLUMN subtask_count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE columns ADD COLUMN group_count BIGINT NOT NULL DEFAULT 0;
UPDATE columns SET
    subtask_count = (SELECT count(*) FROM tasks WHERE column_id = columns.id AND NOT archived AND parent_id IS NOT NULL),
    group_count = (SELECT count(*) FROM tasks WHERE column_id = columns.id AND NOT archived AND is_group);

-- A board and a list, without passing the subtasks that they leave out.
CREATE INDEX tasks_top_by_column ON tasks (column_id, rank, id) WHERE NOT archived AND parent_id IS NULL;
CREATE INDEX tasks_top_by_project ON tasks (project_id, id) WHERE parent_id IS NULL;

CREATE INDEX tasks_open_groups ON tasks (project_id, id) WHERE is_group AND status IN ('working', 'input_required');

-- A batch's counts, and the steps that are under way, without reading its rows.
DROP INDEX tasks_by_parent_status;
CREATE INDEX tasks_by_parent_status ON tasks (parent_id, status, home_column_id, blocked) WHERE parent_id IS NOT NULL;
