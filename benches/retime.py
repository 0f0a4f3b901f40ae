"""What the network's proposal costs, against ingest: `python3 benches/retime.py [ROWS]`."""

import shutil
import sys

from measure import run
from run import TRIPSEAL, Bench, prepare


def main() -> None:
    prepare()
    city = Bench("city", TRIPSEAL)
    city.generate(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    ingest, retime = city.in_turn(
        lambda: city.ingest(city.csv, city.db), lambda: run(TRIPSEAL, "retime", "--json", "--db", city.db)
    )
    ratio = f"{retime.seconds / ingest.seconds:.2f} ({retime.seconds:.2f} / {ingest.seconds:.2f} s)"
    print(f"| `retime`, with its seal check / ingest | {ratio} | 2 |")
    shutil.rmtree(city.folder)


if __name__ == "__main__":
    main()
