-- The statements that there are, to choose a page of them.
SELECT 'for the order' AS part, party, period_no FROM accounts WHERE period_no >= :first_period_no ORDER BY party, period_no;
