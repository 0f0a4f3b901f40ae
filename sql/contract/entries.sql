-- The ledger's lines of some parties from one date to another.
SELECT 'ledger.*' AS part, party, date, kind, thousandths, reason, approver
FROM ledger
WHERE party IN (SELECT value FROM json_each(:parties)) AND date BETWEEN :first_date AND :last_date
ORDER BY party, date, source_id, source_line;
