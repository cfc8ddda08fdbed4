-- Runs and their logs

SELECT 1;



-- Usage and budgets




-- Finishes that wait for a worker




-- Links



