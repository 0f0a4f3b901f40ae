-- When the archives were recording, between two instants.
SELECT 'each recording' AS part, from_unix, to_unix
FROM archive_spans
WHERE to_unix >= :from_unix AND from_unix < :to_unix
ORDER BY from_unix, to_unix;
