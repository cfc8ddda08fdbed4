-- A file of which reworking its task has brought a newer version.
ALTER TABLE attachments ADD COLUMN replaced BOOLEAN NOT NULL DEFAULT FALSE;

-- Permission prompts were marked as collected when they were asked. An approval that still has its hold never reached its asker.
UPDATE questions SET collected_at = CASE WHEN state = 'declined' OR state = 'expired' OR state = 'accepted' AND held_until IS NULL THEN ended_at END
WHERE permission;

CREATE TABLE submissions (
    id         TEXT PRIMARY KEY,
    attempt    TEXT NOT NULL,
    at         BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    reply      BYTEA
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
CREATE INDEX submissions_with_reply ON submissions (at) WHERE reply IS NOT NULL;

-- Calls that their clients have cancelled, for the node that holds the call or has yet to receive it.
CREATE TABLE cancelled_calls (
    hash TEXT PRIMARY KEY, -- of the assistant and its client's name for the call
    at   BIGINT NOT NULL
);
CREATE INDEX cancelled_calls_by_age ON cancelled_calls (at);

-- The demo's sign-in link is reusable. A reset link that revokes also ends the account's tokens when it is used.
ALTER TABLE links ADD COLUMN reusable BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links ADD COLUMN revokes BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE tokens ADD COLUMN last_call_at BIGINT;
UPDATE tokens SET last_call_at = (SELECT a.last_call_at FROM actors a WHERE a.id = tokens.assistant_id AND a.last_call_at >= tokens.created_at);

ALTER TABLE grants ADD COLUMN reused_at BIGINT;
ALTER TABLE grants ADD COLUMN disconnected BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE grants ADD COLUMN signed BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE client_assertions (
    hash       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
CREATE INDEX client_assertions_by_expiry ON client_assertions (expires_at);

ALTER TABLE channels ADD COLUMN state TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'unconfirmed', 'off'));

CREATE TABLE confirmation_mails (
    person_id    BIGINT NOT NULL REFERENCES actors,
    mailbox_hash TEXT NOT NULL,
    at           BIGINT NOT NULL
);

UPDATE channels SET state = 'unconfirmed', secret = replace(gen_random_uuid()::text, '-', '')
    WHERE kind = 'email' AND lower(address) <> (SELECT lower(email) FROM actors WHERE id = channels.person_id);
DELETE FROM deliveries WHERE channel_id IN (SELECT id FROM channels WHERE state = 'unconfirmed');
INSERT INTO deliveries (channel_id, reason, at, not_before, lane, notice)
    SELECT c.id, 'confirm', (extract(epoch FROM now()) * 1000)::bigint, 1, -1, json_build_object('id', replace(gen_random_uuid()::text, '-', ''), 'reason', 'confirm', 'by', p.email)::text
    FROM channels c JOIN actors p ON p.id = c.person_id WHERE c.state = 'unconfirmed' AND p.disabled_at IS NULL;
