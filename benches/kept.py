"""What four kept columns cost at ingest, and the tools that use them: `python3 benches/kept.py [ROWS]`."""

import json
import random
import sys
from pathlib import Path
from statistics import median

from measure import Json, Server, run
from run import PEER, TRIPSEAL, WORK, duckdb_load, fresh, generate, ingest, prepare, ratio

ROUNDS = 7
REASONS = ["", "", "", "", "", "Traffic", "Weather", "Breakdown"]
CALLS: list[tuple[str, Json]] = [
    *[("break_down", {"by": by}) for by in ("operator", "depot", "direction", "delay_reason")],
    ("break_down", {"by": "route", "then_by": "month"}),
    ("rank_routes", {"top": 10, "where": ["depot=Depot 3"]}),
    ("rank_routes", {"top": 10, "without": ["operator=Owner 2"]}),
    ("review_period", {}),
    ("review_period", {"date_range": "2026-11"}),
]


def widen(city: Path, name: str, headings: str) -> Path:
    """Six owners by bus, so that they share the routes; eight depots by route."""
    chance = random.Random(1)
    with city.open() as rows, fresh(name).open("w") as out:
        out.write(f"{next(rows).rstrip()},{headings}\n")
        for row in rows:
            _, _, route, _, bus, _ = row.split(",", 5)
            owner, depot = int(bus[4:]) % 6, int(route[2:]) % 8
            direction = chance.choice(["in", "out"])
            out.write(f"{row.rstrip()},Owner {owner},Depot {depot},{direction},{chance.choice(REASONS)}\n")
    return WORK / name


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    prepare()
    city = generate("city.csv", rows)
    unread = widen(city, "unread.csv", "a,b,c,d")
    kept = widen(city, "kept.csv", "operator,depot,direction,delay_reason")
    rounds = [(ingest(unread).seconds, ingest(kept).seconds) for _ in range(ROUNDS)]
    without_s, with_s = (median(side) for side in zip(*rounds, strict=True))
    print(f"| ingest keeping four columns / leaving them unread | {ratio(with_s, without_s)} | 1.2 |")

    duckdb_load(city)
    peer_s = json.loads(run(*PEER, "query", WORK / "peer.duckdb").output)["all"]["seconds"]
    server = Server(TRIPSEAL, WORK / "trips.db")
    server.call("describe_dataset", {})
    for tool, arguments in CALLS:
        seconds = server.call(tool, arguments, 5)[0]
        print(f"| `{tool}` {json.dumps(arguments)} / DuckDB's all-routes query | {ratio(seconds, peer_s, 'ms')} | 10 |")
    server.close()
    for name in ("city.csv", "unread.csv", "kept.csv", "trips.db", "peer.duckdb"):
        fresh(name)


if __name__ == "__main__":
    main()
