-- Drops the steps' tables.
ROLLBACK;
