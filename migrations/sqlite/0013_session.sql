-- The demo's sign-in link is reusable. A reset link that revokes also ends the account's tokens when it is used.
ALTER TABLE links ADD COLUMN reusable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN revokes INTEGER NOT NULL DEFAULT 0;
