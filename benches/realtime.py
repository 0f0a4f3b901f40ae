"""Pings and snapshots beside `sqlite3 .import`: `python3 benches/realtime.py [PINGS ...]`, or 1 and 10 million."""

import csv
import shutil
import struct
import sys
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from measure import Usage, run
from run import GENERATE, TRIPSEAL, WORK, fresh, prepare

TOWN = WORK / "town"
ROUTES = 60
PINGS_PER_ROUTE_DAY = 1860
STEP_S = 30


def ingest(archive: Path) -> Usage:
    return run(TRIPSEAL, "ingest", "--gtfs", TOWN / "gtfs", "--realtime", archive, "--db", fresh("trips.db"))


def table(pings: int) -> None:
    run(GENERATE, "town", str(ROUTES), str(-(-pings // (ROUTES * PINGS_PER_ROUTE_DAY))), TOWN)
    ours = ingest(TOWN / "pings.csv")
    theirs = run("sqlite3", fresh("peer.db"), f".import --csv '{TOWN / 'pings.csv'}' pings")
    rows = int(run("sqlite3", WORK / "peer.db", "SELECT count(*) FROM pings").output)
    ratio = ours.cpu_s / theirs.cpu_s
    print(f"| {rows:,} pings | {ours.cpu_s:.1f} s | {theirs.cpu_s:.1f} s | {ratio:.2f} | {ours.peak_mib:.0f} MiB |")


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number: int, contents: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(contents)) + contents


def write_snapshots(folder: Path, copies: int) -> None:
    """The town's pings as VehiclePositions, fetched `copies` times in each 30 seconds."""
    entities: dict[int, bytes] = defaultdict(bytes)
    with (TOWN / "pings.csv").open() as file:
        for row in csv.DictReader(file):
            at = int(datetime.fromisoformat(row["event_timestamp"]).timestamp())
            point = struct.pack("<BfBf", 13, float(row["latitude"]), 21, float(row["longitude"]))
            trip, bus = (field(1, row[name].encode()) for name in ("trip_id_performed", "vehicle_id"))
            position = field(1, trip) + field(2, point) + b"\x28" + varint(at) + field(8, bus)
            entities[at // STEP_S + 1] += field(2, field(4, position))
    folder.mkdir()
    for step, body in entities.items():
        for at in range(step * STEP_S, step * STEP_S + copies):
            (folder / f"{at}.pb").write_bytes(field(1, field(1, b"2.0") + b"\x18" + varint(at)) + body)


def snapshots() -> None:
    run(GENERATE, "town", "200", "1", TOWN)
    for copies in (3, 30):
        folder = WORK / "snapshots"
        # In a process of its own, because a child's peak memory starts from its parent's.
        run(sys.executable, __file__, "snapshots", folder, str(copies))
        ours = ingest(folder)
        print(f"| {sum(1 for _ in folder.iterdir()):,} snapshots | {ours.cpu_s:.1f} s | | | {ours.peak_mib:.0f} MiB |")
        shutil.rmtree(folder)


def main(sizes: list[int]) -> None:
    print("| | CPU | `sqlite3 .import` | Ratio | Peak memory |")
    for size in sizes:
        table(size)
    snapshots()
    shutil.rmtree(TOWN)
    for name in ("trips.db", "peer.db"):
        fresh(name)


if __name__ == "__main__":
    if sys.argv[1:2] == ["snapshots"]:
        write_snapshots(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        prepare()
        main([int(pings) for pings in sys.argv[1:]] or [1_000_000, 10_000_000])
