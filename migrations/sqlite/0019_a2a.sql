-- Submit-only tokens



-- Delegations



-- Pushes



-- Remote tasks
