-- Time zones
ALTER TABLE projects ADD COLUMN time_zone TEXT NOT NULL DEFAULT 'UTC';
ALTER TABLE actors ADD COLUMN time_zone TEXT NOT NULL DEFAULT ''; -- a person's; empty until they or their browser give one



-- Mentions



-- Search



-- Imports
SELECT 1;
