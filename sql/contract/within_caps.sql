-- within_caps(sum): a sum of a statement's lines, within the caps on all of them together.
min(cap, max(-bonus_cap, coalesce({sum}, 0)))
