"""What the network's proposal costs, against ingest: `python3 benches/retime.py [ROWS]`."""

import sys
from statistics import median

from measure import run
from run import TRIPSEAL, WORK, fresh, generate, ingest, prepare, ratio

ROUNDS = 5


def main() -> None:
    prepare()
    city = generate("city.csv", int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    retime = (TRIPSEAL, "retime", "--json", "--db", WORK / "trips.db")
    rounds = [(ingest(city).seconds, run(*retime).seconds) for _ in range(ROUNDS)]
    ingest_s, retime_s = (median(side) for side in zip(*rounds, strict=True))
    print(f"| `retime`, with its seal check / ingest | {ratio(retime_s, ingest_s)} | 2 |")
    for name in ("city.csv", "trips.db"):
        fresh(name)


if __name__ == "__main__":
    main()
