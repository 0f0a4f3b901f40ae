-- is_due(party): whether the clause `terms` is part of that party's statement, and is not only for others.
(SELECT coalesce(max(value = {party}) FILTER (WHERE NOT is_without), true) AND NOT total(is_without AND value = {party})
 FROM contract_conditions WHERE clause_no = terms.clause_no AND name = (SELECT party FROM contracts))
AND (SELECT coalesce(max(party = {party}), true) FROM contract_buses WHERE clause_no = terms.clause_no)
AND (terms.kind <> 'rate'
     OR coalesce(terms.rate_minor, (SELECT rate_minor FROM contract_rates WHERE clause_no = terms.clause_no AND party = {party})) NOT NULL)
