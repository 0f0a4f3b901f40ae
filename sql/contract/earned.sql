-- earned(units): what so many thousandths of a unit earn, rounded half up. Units short of those assured, and beyond them, are
-- paid at their shares of the rate. The weighted units are split at a billion so that no product can overflow.
(SELECT weighted / 1000000000 * rate_minor + (weighted % 1000000000 * rate_minor + 500000000) / 1000000000
 FROM (SELECT coalesce(1000000 * min({units}, assured) + shortfall_ppm * max(0, assured - {units}) + excess_ppm * max(0, {units} - assured),
                       1000000 * {units}) AS weighted))
