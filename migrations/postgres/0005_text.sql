-- Time zones



-- Mentions



-- Search



-- Imports
SELECT 1;
