-- One more bus would have been due at these times, before each spell and after it.
spell_ends AS (
    SELECT *, iif(is_end, last_due + usual_s, first_due - usual_s) AS at_unix
    FROM bounds CROSS JOIN (SELECT true AS is_end UNION ALL SELECT false)
    WHERE usual_s > 0
)
