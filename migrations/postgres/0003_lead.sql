-- A file of which reworking its task has brought a newer version.
ALTER TABLE attachments ADD COLUMN replaced BOOLEAN NOT NULL DEFAULT FALSE;

-- Permission prompts were marked as collected when they were asked. An approval that still has its hold never reached its asker.
UPDATE questions SET collected_at = CASE WHEN state = 'declined' OR state = 'expired' OR state = 'accepted' AND held_until IS NULL THEN ended_at END
WHERE permission;
