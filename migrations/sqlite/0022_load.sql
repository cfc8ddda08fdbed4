-- Round trips


-- Files
-- What a submit-only token has attached in the last day.
CREATE INDEX attachments_by_adder ON attachments (added_by, added_at);


-- Exports


-- Changes in steps


-- Handles and lists


-- Pages


SELECT 1;
