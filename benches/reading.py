"""Measures the inputs whose cost could outgrow the job, each at two sizes.

Run `python3 benches/reading.py [--binary TRIPSEAL] [NAME ...]`. It needs Linux, cargo and the sqlite3 shell, prints a
Markdown table, and exits with 1 if a target is missed. Times are CPU time, which other work disturbs least.
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from statistics import median

from measure import Server, Usage, run

ROOT = Path(__file__).resolve().parent.parent
HEADER = (
    "trip_id,service_date,route_id,vehicle_plate,"
    "scheduled_departure,actual_departure,scheduled_arrival,actual_arrival\n"
)
DAYS = [str(date(2026, 1, 1) + timedelta(day)) for day in range(365)]
CLOCKS = [f"T{minute // 60:02}:{minute % 60:02}:00+05:30" for minute in range(1440)]
ROUTES = 200
EXCEPTIONS = 10_000
ROWS = (100_000, 1_000_000)
ROUNDS = 3


@dataclass
class Result:
    """`figure` is what the target bounds."""

    figure: float
    text: str


def trips(numbers: range, per_day: int, routes: int = ROUTES, trip_id: str = "", later_min: int = 0) -> Iterator[str]:
    """Two buses to a route, and about one trip in six late."""
    chance = random.Random(numbers.start)
    for number in numbers:
        day, slot = divmod(number, per_day)
        turn, route = divmod(slot, routes)
        due_out = 300 + turn * 900 * routes // max(per_day, routes) + route % 30
        due_in = due_out + 40
        delay = chance.randrange(-2, 12) + later_min
        times = ",".join(DAYS[day] + CLOCKS[minute] for minute in (due_out, due_out + 1, due_in, due_in + delay))
        yield f"{trip_id or f'T{number}'},{DAYS[day]},R{route},B{route}-{turn % 2},{times}\n"


def write(name: str, lines: Iterable[str], header: str = HEADER) -> str:
    with open(name, "w") as file:
        file.write(header)
        file.writelines(lines)
    return name


def per_day(rows: int) -> int:
    return -(-rows // len(DAYS))


@cache
def year(rows: int) -> str:
    return write(f"year-{rows}.csv", trips(range(rows), per_day(rows)))


def ingest(*arguments: str, db: str = "scratch.db") -> Usage:
    Path(db).unlink(missing_ok=True)
    return run("tripseal", "ingest", *arguments, "--db", db)


@cache
def sealed(export: str) -> str:
    ingest(export, db=f"{export}.db")
    return f"{export}.db"


def against(ours: Callable[[], Usage], theirs: Callable[[], Usage]) -> Result:
    """In turn, so that a slow spell of the machine falls on both."""
    rounds = [(ours().cpu_s, theirs().cpu_s) for _ in range(ROUNDS)]
    first, second = (median(side) for side in zip(*rounds, strict=True))
    return Result(first / second, f"**{first / second:.2f}** ({first:.2f} / {second:.2f} s)")


def daily_files(days: int) -> Result:
    rows, folder = per_day(ROWS[1]), f"days-{days}"
    os.mkdir(folder)
    with zipfile.ZipFile(f"{folder}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for day in range(days):
            archive.write(write(f"{folder}/{DAYS[day]}.csv", trips(range(day * rows, (day + 1) * rows), rows)))
    return against(lambda: ingest(f"{folder}.zip", "--all-sheets"), lambda: ingest(folder))


def exceptions(*scopes: str) -> Callable[[int], Result]:
    """Each is made to cover one trip at random, and takes the next of `scopes`."""

    def measure(rows: int) -> Result:
        def line(place: int, number: int) -> str:
            day, slot = divmod(number, per_day(rows))
            turn, route = divmod(slot, ROUTES)
            cells = {
                "trip": f"T{number},,,",
                "vehicle": f",B{route}-{turn % 2},,{DAYS[day]}..{DAYS[min(day + 6, 364)]}",
                "route": f",,R{route},{DAYS[day]}..{DAYS[min(day + 6, 364)]}",
                "date": f",,,{DAYS[day]}",
            }
            return f"{cells[scopes[place % len(scopes)]]},Incident {place},Duty controller\n"

        lines = map(line, range(EXCEPTIONS), random.Random(1).sample(range(rows), EXCEPTIONS))
        table = write("exceptions.csv", lines, "trip_ids,vehicle,route,dates,reason,approver\n")
        return against(lambda: ingest(year(rows), "--exceptions", table), lambda: ingest(year(rows)))

    return measure


def to_file(*command: str, lines: int) -> Usage:
    usage = run("sh", "-c", 'exec "$@" > out.csv', "sh", *command)
    with open("out.csv", "rb") as file:
        if (found := sum(1 for _ in file)) != lines:
            raise SystemExit(f"{command} gave {found} lines, not {lines}")
    return usage


def diff_csv(rows: int) -> Result:
    later = write(f"later-{rows}.csv", trips(range(rows), per_day(rows), later_min=1))
    usage = to_file("tripseal", "diff", sealed(year(rows)), sealed(later), "--csv", lines=rows + 1)
    return Result(usage.peak_mib, f"**{usage.peak_mib:.0f} MiB** ({usage.cpu_s:.1f} s)")


def trips_csv(rows: int) -> Result:
    db = sealed(year(rows))
    return against(
        lambda: to_file("tripseal", "trips", "--db", db, "--csv", lines=rows + 1),
        lambda: to_file("sqlite3", "-readonly", "-csv", db, "SELECT * FROM trips", lines=rows),
    )


def shared_id(rows: int) -> Result:
    """From a running server, which checks the seal once. The command checks it each time."""
    db = sealed(write(f"one-id-{rows}.csv", trips(range(rows), per_day(rows), trip_id="SAME")))
    server = Server(Path("tripseal"), Path(db))
    server.call("list_trip_details", {"route_id": "R1"})
    before = server.cpu_s()
    total = server.call("list_trip_details", {"trip_id": "SAME"}, ROUNDS)[1]["total"]
    seconds = (server.cpu_s() - before) / ROUNDS
    server.close()
    if total != rows:
        raise SystemExit(f"the id has {total} rows, not {rows}")
    command = run("tripseal", "trips", "--db", db, "--trip-id", "SAME").cpu_s
    return Result(seconds, f"**{seconds:.2f} s** ({command:.2f} s with the seal check)")


def report(routes: int) -> Result:
    def of(routes: int) -> Callable[[], Usage]:
        db = sealed(write(f"routes-{routes}.csv", trips(range(20 * routes), 4 * routes, routes)))
        return lambda: run("tripseal", "report", "--db", db)

    return against(of(routes), of(routes // 10))


def junk(lines: int) -> Result:
    runs = []
    for line in (b"x\n", b"1\n", b'"1\n'):
        with gzip.open("junk.gz", "wb") as file:
            file.write(HEADER.encode())
            file.writelines(line * 1000 for _ in range(lines // 1000))
        script = "ulimit -v 500000; tripseal ingest junk.gz --db junk.db 2>&1; [ $? = 1 ]"
        runs.append(run("sh", "-c", script))
        if "limit of" not in runs[-1].output:
            raise SystemExit(f"junk was refused with no limit named: {runs[-1].output}")
    seconds = max(usage.cpu_s for usage in runs)
    return Result(seconds, f"**{seconds:.2f} s** ({max(usage.peak_mib for usage in runs):.0f} MiB)")


@dataclass
class Case:
    name: str
    label: str
    measure: Callable[[int], Result]
    unit: str
    sizes: tuple[int, int]
    # For the larger size.
    target: float


CASES = [
    Case("zip", "a zip of daily files / the same folder", daily_files, "days", (100, 365), 1.5),
    *[
        Case("exceptions", f"10,000 exceptions by {label} / none", exceptions(*scopes), "rows", ROWS, 1.5)
        for label, scopes in [
            ("trip id", ["trip"]),
            ("vehicle and week", ["vehicle"]),
            ("route and week", ["route"]),
            ("date", ["date"]),
            ("all four in turn", ["trip", "vehicle", "route", "date"]),
        ]
    ],
    Case("diff", "`diff --csv`, every row changed", diff_csv, "rows", ROWS, 100),
    Case("csv", "`trips --csv` / `sqlite3 -csv`", trips_csv, "rows", ROWS, 3),
    Case("id", "a page of an id that every row has", shared_id, "rows", ROWS, 1),
    Case("report", "`report` / that of a tenth the routes", report, "routes", (1000, 10_000), 12),
    Case("junk", "refusing a gzip of junk, in 500 MB", junk, "lines", (1_500_000, 15_000_000), 5),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="measure this build instead of making one")
    parser.add_argument("names", nargs="*", help=", ".join(dict.fromkeys(case.name for case in CASES)))
    arguments = parser.parse_args()
    if not arguments.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = (arguments.binary or ROOT / "target" / "release" / "tripseal").resolve()
    missed = False
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        os.symlink(binary, "tripseal")
        os.environ["PATH"] = work + os.pathsep + os.environ["PATH"]
        print("| | Sizes | Smaller | Larger | Target |\n|---|---|---|---|---|")
        for case in CASES:
            if case.name in arguments.names or not arguments.names:
                small, large = map(case.measure, case.sizes)
                sizes = f"{case.sizes[0]:,} and {case.sizes[1]:,} {case.unit}"
                verdict = ", missed" if large.figure > case.target else ""
                print(f"| {case.label} | {sizes} | {small.text} | {large.text} | {case.target}{verdict} |", flush=True)
                missed |= bool(verdict)
    sys.exit(missed)


if __name__ == "__main__":
    main()
