CREATE TABLE submissions (
    id         TEXT PRIMARY KEY,
    attempt    TEXT NOT NULL,
    at         BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    reply      BYTEA
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
CREATE INDEX submissions_with_reply ON submissions (at) WHERE reply IS NOT NULL;
