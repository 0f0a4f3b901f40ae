-- percent(part, whole): a share of counts, to one decimal, with halves rounded up. It is NULL where the whole is 0.
(2000 * ({part}) + ({whole})) / (2 * ({whole})) / 10.0
