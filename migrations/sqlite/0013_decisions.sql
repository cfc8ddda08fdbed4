-- A file of which reworking its task has brought a newer version.
ALTER TABLE attachments ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;

-- Permission prompts were marked as collected when they were asked. An approval that still has its hold never reached its asker.
UPDATE questions SET collected_at = CASE WHEN state = 'declined' OR state = 'expired' OR state = 'accepted' AND held_until IS NULL THEN ended_at END
WHERE permission;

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

-- Calls that their clients have cancelled, for the node that holds the call or has yet to receive it.
CREATE TABLE cancelled_calls (
    hash TEXT PRIMARY KEY, -- of the assistant and its client's name for the call
    at   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX cancelled_calls_by_age ON cancelled_calls (at);

-- The demo's sign-in link is reusable. A reset link that revokes also ends the account's tokens when it is used.
ALTER TABLE links ADD COLUMN reusable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN revokes INTEGER NOT NULL DEFAULT 0;

-- Each token has its own last call. For the tokens that exist, their assistant's is the best that is known.
ALTER TABLE tokens ADD COLUMN last_call_at INTEGER;
UPDATE tokens SET last_call_at = (SELECT a.last_call_at FROM actors a WHERE a.id = tokens.assistant_id AND a.last_call_at >= tokens.created_at);

ALTER TABLE grants ADD COLUMN reused_at INTEGER; -- when its owner was last told that a used secret had been sent again
ALTER TABLE grants ADD COLUMN disconnected INTEGER NOT NULL DEFAULT FALSE; -- it has no secrets, and waits for its client to connect again
ALTER TABLE grants ADD COLUMN signed INTEGER NOT NULL DEFAULT FALSE; -- its client has signed a request, and so must sign every later one

-- The client assertions that have been accepted, until they expire, so that each works once.
CREATE TABLE client_assertions (
    hash       TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX client_assertions_by_expiry ON client_assertions (expires_at);

-- Only an active channel is sent notices. An unconfirmed one keeps the secret of its confirmation link in secret.
ALTER TABLE channels ADD COLUMN state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'unconfirmed', 'off'));

-- The last day's confirmation mails. They outlive their channels, so that removing one does not reset a limit.
CREATE TABLE confirmation_mails (
    person_id    INTEGER NOT NULL REFERENCES actors,
    mailbox_hash TEXT NOT NULL,
    at           INTEGER NOT NULL
) STRICT;

-- An address that is not its account's own was never confirmed. It gets one confirmation mail in place of what was waiting.
UPDATE channels SET state = 'unconfirmed', secret = lower(hex(randomblob(16)))
    WHERE kind = 'email' AND lower(address) <> (SELECT lower(email) FROM actors WHERE id = channels.person_id);
DELETE FROM deliveries WHERE channel_id IN (SELECT id FROM channels WHERE state = 'unconfirmed');
INSERT INTO deliveries (channel_id, reason, at, not_before, lane, notice)
    SELECT c.id, 'confirm', unixepoch() * 1000, 1, -1, json_object('id', lower(hex(randomblob(16))), 'reason', 'confirm', 'by', p.email)
    FROM channels c JOIN actors p ON p.id = c.person_id WHERE c.state = 'unconfirmed' AND p.disabled_at IS NULL;
