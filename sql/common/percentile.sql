-- percentile(value, weight, pct): an aggregate that gives a percentile in hundredths, as a spreadsheet's PERCENTILE.INC has it.
-- Each row stands for `weight` equal values, and has `through`, the number of values up to and including its own, and `total`.
-- In order, each value takes up 100 units. The percentile is the sum over the 100 that start at pct * (total - 1).
sum({value} * max(0, min(100 * through, {pct} * (total - 1) + 100) - max(100 * (through - {weight}), {pct} * (total - 1))))
