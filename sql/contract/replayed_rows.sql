-- :replayed is a JSON list of those rows.
INSERT INTO replayed SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(:replayed);
