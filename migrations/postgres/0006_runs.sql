-- Runs and their logs

SELECT 1;



-- Usage and budgets




-- Finishes that wait for a worker

-- A held claim has a row here if its worker applies its finish, after saving the work.
CREATE TABLE deferred_finishes (
    claim_id TEXT PRIMARY KEY REFERENCES claims ON DELETE CASCADE,
    outcome  TEXT NOT NULL DEFAULT '', -- empty until the command has finished the task
    summary  TEXT NOT NULL DEFAULT '',
    result   TEXT NOT NULL DEFAULT ''
);




-- Links



