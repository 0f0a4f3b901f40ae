-- is_open(first_due_of, last_due_of, first_at_of, last_at_of): whether the buses that ran fall short of this end of a spell.
coalesce(iif(is_end, last_due > {last_due_of} AND at_unix > {last_at_of}, first_due < {first_due_of} AND at_unix < {first_at_of}), true)
