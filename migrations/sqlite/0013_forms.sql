-- Forms that have taken effect, so that a repeat gets the first reply.
CREATE TABLE submissions (
    id         TEXT PRIMARY KEY, -- derived from the form's secret key and its content
    attempt    TEXT NOT NULL, -- the request that made the change
    at         INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    reply      BLOB -- encrypted; NULL until it is stored, and again once it is old
) STRICT;
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
CREATE INDEX submissions_with_reply ON submissions (at) WHERE reply IS NOT NULL;
