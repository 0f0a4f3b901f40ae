-- rounded(amount, divisor): the nearest whole number to amount / divisor, with halves away from zero.
-- It is done in integers, because versions of SQLite differ on round().
sign({amount}) * ((2 * abs({amount}) + ({divisor})) / (2 * ({divisor})))
