-- A decision that ended together with a task, and a sent copy whose first outcome is that task's. Blanking finds the copy by this,
-- since the original and any copies in between may be deleted.
CREATE TABLE sent_outcomes (
    decision_id BIGINT NOT NULL REFERENCES decisions ON DELETE CASCADE,
    task_id     BIGINT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    PRIMARY KEY (decision_id, task_id)
);
CREATE INDEX sent_outcomes_by_task ON sent_outcomes (task_id);

-- An earlier copy is known by an outcome that is older than its task. A wrong match by time does no harm, since blanking
-- erases only text that is the decision's.
INSERT INTO sent_outcomes (decision_id, task_id)
    SELECT d.id, t.id FROM outcomes o JOIN tasks t ON t.id = o.task_id JOIN decisions d ON d.ended_at = o.at
    WHERE o.counted_in IS NULL AND o.attempt = 1 AND o.at < t.created_at;
