"""Pings and snapshots beside `sqlite3 .import`: `python3 benches/realtime.py [PINGS ...]`, or 1 and 10 million."""

import csv
import json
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


def write_updates(path: Path, copies: int) -> None:
    """The town's trips as TripUpdates in JSON Lines or CSV, a minute late, fetched `copies` times in each minute."""
    with (TOWN / "pings.csv").open() as file:
        first = datetime.fromisoformat(next(csv.DictReader(file))["event_timestamp"])
    midnight = int(first.replace(hour=0, minute=0, second=0).timestamp())
    calls: dict[str, list[tuple[int, int]]] = defaultdict(list)
    with (TOWN / "gtfs" / "stop_times.txt").open() as file:
        for row in csv.DictReader(file):
            hour, minute, second = map(int, row["arrival_time"].split(":"))
            calls[row["trip_id"]].append(
                (int(row["stop_sequence"]), midnight + 3600 * hour + 60 * minute + second + 60)
            )
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write("feed_timestamp,trip_id,stop_sequence,arrival_time\n")
        for at in range(midnight + 5 * 3600, midnight + 23 * 3600, 60 // copies):
            running = {trip: own for trip, own in calls.items() if own[0][1] - 120 < at < own[-1][1]}
            ahead = {trip: [call for call in own if call[1] > at] for trip, own in running.items()}
            if path.suffix == ".csv":
                file.writelines(f"{at},{trip},{place},{time}\n" for trip, own in ahead.items() for place, time in own)
                continue
            entities = []
            for trip, own in ahead.items():
                stops = [{"stopSequence": place, "arrival": {"time": str(time)}} for place, time in own]
                entities.append({"tripUpdate": {"trip": {"tripId": trip}, "stopTimeUpdate": stops}})
            file.write(json.dumps({"header": {"timestamp": str(at)}, "entity": entities}) + "\n")


def updates() -> None:
    for name in ("updates.jsonl", "updates.csv"):
        for copies in (1, 10):
            path = WORK / name
            run(sys.executable, __file__, "updates", path, str(copies))
            ours = ingest(path)
            print(f"| {path.stat().st_size >> 20} MiB of {name} | {ours.cpu_s:.1f} s | | | {ours.peak_mib:.0f} MiB |")
            path.unlink()


def main(sizes: list[int]) -> None:
    print("| | CPU | `sqlite3 .import` | Ratio | Peak memory |")
    for size in sizes:
        table(size)
    snapshots()
    updates()
    shutil.rmtree(TOWN)
    for name in ("trips.db", "peer.db"):
        fresh(name)


if __name__ == "__main__":
    if sys.argv[1:2] == ["snapshots"]:
        write_snapshots(Path(sys.argv[2]), int(sys.argv[3]))
    elif sys.argv[1:2] == ["updates"]:
        write_updates(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        prepare()
        main([int(pings) for pings in sys.argv[1:]] or [1_000_000, 10_000_000])
