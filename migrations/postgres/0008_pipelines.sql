-- Retries and result schemas



-- Templates



-- Schedules



-- Batches
