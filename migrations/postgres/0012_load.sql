-- Round trips


-- Files


-- Exports


-- Changes in steps


-- Handles and lists


-- Pages


SELECT 1;
