SELECT 1;

-- The answers to a person's own questions, for their inbox.
CREATE INDEX questions_of_people ON questions (asked_by, ended_at) WHERE owner_id IS NULL;
