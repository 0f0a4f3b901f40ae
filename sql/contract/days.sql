-- Each day of the periods asked for.
CREATE TEMP TABLE days AS
WITH dates AS (
    SELECT period_no, contract_no, first_date AS service_date, last_date AS until
    FROM contract_periods
    WHERE first_date >= :from_date AND last_date <= :to_date
    UNION ALL
    SELECT period_no, contract_no, date(service_date, '+1 day'), until FROM dates WHERE service_date < until
)
SELECT * FROM dates;
