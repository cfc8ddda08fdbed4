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
