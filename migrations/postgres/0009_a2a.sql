-- Submit-only tokens



-- Delegations



-- Pushes

ALTER TABLE channels
    DROP CONSTRAINT channels_kind_check,
    ADD CONSTRAINT channels_kind_check CHECK (kind IN ('a2a', 'email', 'ntfy', 'push', 'slack', 'webhook')),
    ADD COLUMN token_hash TEXT REFERENCES tokens ON DELETE CASCADE,
    ADD COLUMN task_id BIGINT REFERENCES tasks ON DELETE CASCADE,
    ADD COLUMN config_id TEXT NOT NULL DEFAULT '',
    ADD COLUMN auth_scheme TEXT NOT NULL DEFAULT '',
    ADD COLUMN auth_secret TEXT NOT NULL DEFAULT '',
    ADD COLUMN told TEXT NOT NULL DEFAULT '',
    ADD COLUMN ended_at BIGINT,
    DROP CONSTRAINT channels_check,
    ADD CONSTRAINT channels_owner_check CHECK (kind = 'a2a' OR (person_id IS NULL) <> (project_id IS NULL)),
    ADD CONSTRAINT channels_callback_check
        CHECK ((kind = 'a2a') = (token_hash IS NOT NULL AND task_id IS NOT NULL AND person_id IS NULL AND project_id IS NULL));
CREATE INDEX channels_but_callbacks ON channels (id) WHERE kind <> 'a2a';
CREATE UNIQUE INDEX callbacks_by_task ON channels (task_id, token_hash, config_id) WHERE task_id IS NOT NULL;
CREATE INDEX callbacks_by_token ON channels (token_hash) WHERE token_hash IS NOT NULL;
CREATE INDEX callbacks_by_time ON channels (next_at) WHERE kind = 'a2a';



-- Remote tasks
