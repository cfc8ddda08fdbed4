-- Calls that their clients have cancelled, for the node that holds the call or has yet to receive it.
CREATE TABLE cancelled_calls (
    hash TEXT PRIMARY KEY, -- of the assistant and its client's name for the call
    at   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX cancelled_calls_by_age ON cancelled_calls (at);
