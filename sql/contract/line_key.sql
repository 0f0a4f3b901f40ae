-- line_key(): what tells one line of a statement from another, typed so that SQLite can index it.
CAST(party AS TEXT) AS party, CAST(period_no AS INTEGER) AS period_no, CAST(clause_no AS INTEGER) AS clause_no
