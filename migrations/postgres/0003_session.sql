-- The demo's sign-in link is reusable. A reset link that revokes also ends the account's tokens when it is used.
ALTER TABLE links ADD COLUMN reusable BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links ADD COLUMN revokes BOOLEAN NOT NULL DEFAULT FALSE;
