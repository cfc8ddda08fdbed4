-- Submit-only tokens

-- Set when an assistant is made, and never changed. It limits all of that assistant's tokens.
ALTER TABLE actors ADD COLUMN submit_only INTEGER NOT NULL DEFAULT 0;



-- Delegations



-- Pushes



-- Remote tasks
