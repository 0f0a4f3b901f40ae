-- Each statement's fee: in all, and what is sure to have been earned.
{if rates: fees AS MATERIALIZED (
    SELECT accounts.*, coalesce(fixed_fee, 0) + coalesce(earned, 0) AS fee, coalesce(fixed_fee, 0) + coalesce(sure_earned, 0) AS sure_fee
    FROM accounts LEFT JOIN (SELECT party, period_no, sum(earned) AS earned, sum(sure_earned) AS sure_earned
                             FROM earnings GROUP BY party, period_no) USING (party, period_no)
)}
{unless rates: fees AS (SELECT *, fixed_fee AS fee, fixed_fee AS sure_fee FROM accounts)}
