"""Visits to stops beside DuckDB: `python3 benches/stops.py [VISITS ...]`. With none, 1 and 10 million."""

import json
import subprocess
import sys
from statistics import median

from measure import Json, Server, run
from run import CALLS, GENERATE, PEER, ROOT, ROUNDS, TRIPSEAL, WORK, fresh, ingest, prepare, ratio

STOPS_PEER = [PEER[0], ROOT / "benches" / "stops_peer.py"]
WEEK: Json = {"route_id": "12", "date_range": "2026-01-01..2026-01-07"}


def measure(visits: int) -> None:
    csv = fresh("stops.csv")
    with csv.open("wb") as file:
        subprocess.run([GENERATE, "city-stops", str(visits)], stdout=file, check=True)
    rounds = [(ingest(csv), float(run(*STOPS_PEER, "load", csv, fresh("peer.duckdb")).output)) for _ in range(ROUNDS)]
    ours, theirs = median(own.seconds for own, _ in rounds), median(peer for _, peer in rounds)
    print(f"| {visits:,} visits: ingest / DuckDB | {ratio(ours, theirs)} | 0.8 |")
    print(f"| peak memory | {max(own.peak_mib for own, _ in rounds):.0f} MiB | 1,024 |")

    peer = json.loads(run(*STOPS_PEER, "query", WORK / "peer.duckdb").output)
    server = Server(TRIPSEAL, WORK / "trips.db")
    for tool, field in (("get_stop_performance", "on_time_count"), ("get_headways", "actual_wait_s")):
        seconds, answer = server.call(tool, WEEK, CALLS)
        if answer[field] != peer[tool]["figure"]:
            raise SystemExit(f"{tool} gives {field} {answer[field]}, and DuckDB {peer[tool]['figure']}")
        print(f"| `{tool}`, one route's week / DuckDB | {ratio(seconds, peer[tool]['seconds'], 'ms')} | 2 |")
    server.close()
    for name in ("stops.csv", "trips.db", "peer.duckdb"):
        fresh(name)


if __name__ == "__main__":
    prepare()
    for size in [int(visits) for visits in sys.argv[1:]] or [1_000_000, 10_000_000]:
        measure(size)
