"""Measures tripseal beside DuckDB and `sqlite3 .import`, and checks that the answers agree.

    python3 benches/run.py [ROWS ...]

With no ROWS it measures 1 and 10 million, and then the timetable and the large inputs.
It needs Linux, cargo, sqlite3 and about 8 GB under target/, and installs DuckDB there.
"""

import json
import shlex
import subprocess
import sys
import time
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from statistics import mean, median

from measure import Json, Server, Usage, median_run, run

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
TRIPSEAL = ROOT / "target" / "release" / "tripseal"
GENERATE = ROOT / "target" / "release" / "examples" / "generate"
PEER: list[str | Path] = [WORK / "venv" / "bin" / "python", ROOT / "benches" / "peer.py"]
ROUNDS = 3
CALLS = 21

# What a release must reach, and what it works towards. Two figures are for 1 and 10 million rows.
TARGETS = {
    "ingest / DuckDB": ("0.7", "0.4"),
    "ingest / `sqlite3 .import`": ("0.4", "0.2"),
    "peak memory of ingest": ("250 / 1,024", "125 / 512"),
    "sealed file / CSV": ("0.8", "0.5"),
    "`verify` / ingest": ("0.5", "0.25"),
    "start to first figure / ingest": ("0.5", "0.25"),
    "one route, one week / DuckDB": ("1.0", "0.25"),
    "one route, the year / DuckDB": ("1.0", "0.25"),
    "top 10, the year / DuckDB": ("1.0", "0.25"),
    "slowest other tool / DuckDB's all-routes query": ("10 at 1M", "2 at 1M"),
    "peak memory of serve": ("100", ""),
    "the same after 10,000 pipelined calls": ("100", ""),
    "slowest `--sql` script / `sqlite3 .import`": ("2 at 1M", "0.5 at 1M"),
    "ingest / the smallest, in day order": ("12", "10"),
    "ingest / the smallest, shuffled": ("12", "10"),
}

WEEK: Json = {"route_id": "12", "date_range": "2026-W25"}
HEADLINE: dict[str, tuple[str, Json]] = {
    "week": ("get_route_performance", WEEK),
    "year": ("get_route_performance", {"route_id": "12"}),
    "all": ("rank_routes", {"top": 10}),
}
OTHERS: list[tuple[str, Json]] = [
    ("describe_dataset", {}),
    ("rank_routes", {"top": 10, "late_threshold_min": 5}),
    ("rank_routes", {"top": 10, "weekday": "weekend", "time_of_day": "morning"}),
    ("get_route_performance", {"route_id": "12", "late_threshold_min": 5}),
    ("list_trip_details", {"late_only": True}),
    ("list_trip_details", {"worst_first": True}),
    ("list_trip_details", {"trip_id": "TRIP_00000777"}),
    ("get_data_quality_report", {}),
    *[("break_down", {"by": by}) for by in ("day", "week", "month", "hour", "vehicle", "delay")],
    ("explain_delay", {"route_id": "12"}),
    ("challenge_verdict", {"route_id": "12"}),
    ("compare_periods", {"date_range": "2026-07..2026-12", "baseline": "2026-01..2026-06"}),
    ("benchmark", {"standard": "us-dot"}),
]


def prepare() -> None:
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    WORK.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "venv", WORK / "venv"], check=True)
    subprocess.run([PEER[0], "-m", "pip", "install", "-qr", ROOT / "benches" / "requirements.txt"], check=True)


def generate(name: str, rows: int, *order: str) -> Path:
    path = WORK / name
    with path.open("wb") as file:
        subprocess.run([GENERATE, "city", str(rows), *order], stdout=file, check=True)
    subprocess.run(["sync"], check=True)
    return path


def fresh(name: str) -> Path:
    (WORK / name).unlink(missing_ok=True)
    return WORK / name


def ingest(csv: Path, db: str = "trips.db") -> Usage:
    return run(TRIPSEAL, "ingest", csv, "--db", fresh(db))


def duckdb_load(csv: Path) -> Usage:
    usage = run(*PEER, "load", csv, fresh("peer.duckdb"))
    return Usage(float(usage.output), usage.peak_mib, "")


def minutes(seconds: float) -> float:
    return float((Decimal(f"{seconds:.2f}") / 60).quantize(Decimal("0.1"), ROUND_HALF_UP))


def check_agreement(server: Server, peer: Json) -> None:
    """Every route's count, late count, median and p90, the top ten's order, and the rows by status."""

    def compare(what: str, ours: object, theirs: object) -> None:
        if ours != theirs:
            raise SystemExit(f"{what}: tripseal gives {ours}, DuckDB {theirs}")

    asked = [(WEEK, peer["week"]["rows"][0])] + [({"route_id": row[0]}, row) for row in peer["all"]["rows"]]
    for arguments, (_, trips, late, (p50, p90)) in asked:
        answer = server.call("get_route_performance", arguments)[1]
        ours = [answer[field] for field in ("trip_count", "late_count", "median_delay_min", "p90_delay_min")]
        compare(str(arguments), ours, [trips, late, minutes(p50), minutes(p90)])
    ranked = server.call(*HEADLINE["all"])[1]["ranked"]
    compare("the top ten", [route["route_id"] for route in ranked], [row[0] for row in peer["all"]["rows"][:10]])
    described = server.call("describe_dataset", {})[1]
    compare("statuses", {status: described[f"{status}_count"] for status in peer["statuses"]}, peer["statuses"])


def ratio(ours: float, theirs: float, unit: str = "s") -> str:
    scale = 1000 if unit == "ms" else 1
    first, second = (f"{float(f'{side * scale:.3g}'):,g}" for side in (ours, theirs))
    return f"**{ours / theirs:.2f}** ({first} / {second} {unit})"


def measure_serving(found: dict[str, str], ingest_s: float) -> None:
    peer: Json = json.loads(run(*PEER, "query", WORK / "peer.duckdb").output)
    starts = []
    for _ in range(ROUNDS):
        server = Server(TRIPSEAL, WORK / "trips.db")
        server.call(*HEADLINE["week"])
        starts.append(time.perf_counter() - server.started)
        server.close()
    found["start to first figure / ingest"] = ratio(sorted(starts)[ROUNDS // 2], ingest_s)

    server = Server(TRIPSEAL, WORK / "trips.db")
    check_agreement(server, peer)
    for name, label in (("week", "one route, one week"), ("year", "one route, the year"), ("all", "top 10, the year")):
        found[f"{label} / DuckDB"] = ratio(server.call(*HEADLINE[name], CALLS)[0], peer[name]["seconds"], "ms")
    others = [(server.call(tool, arguments, 5)[0], tool, arguments) for tool, arguments in OTHERS]
    for seconds, tool, arguments in others:
        print(f"  {seconds * 1000:8.1f} ms  {tool} {json.dumps(arguments)}", file=sys.stderr)
    slowest = max(others, key=lambda other: other[0])
    found["slowest other tool / DuckDB's all-routes query"] = (
        f"{ratio(slowest[0], peer['all']['seconds'], 'ms')}, `{slowest[1]}`"
    )
    found["handshake"] = f"{server.handshake_s * 1000:.0f} ms"
    found["peak memory of serve"] = f"{server.peak_mib():.0f} MiB"
    server.flood(*HEADLINE["week"], 10_000)
    found["the same after 10,000 pipelined calls"] = f"{server.peak_mib():.0f} MiB"
    found["exit after stdin closes"] = f"{server.close() * 1000:.0f} ms"
    print(f"  the answers agree with DuckDB {peer['version']}", file=sys.stderr)


def measure_scripts(import_s: float) -> str:
    """Runs the `--sql` script of each call in the stock shell, once, since some take seconds."""
    db, script = WORK / "trips.db", WORK / "script.sql"
    server = Server(TRIPSEAL, db)
    timed = []
    for tool, arguments in [*HEADLINE.values(), *OTHERS]:
        # It opens with the program's name, and closes with --db and the file's.
        command = shlex.split(server.call(tool, arguments)[1]["provenance"]["command"])[1:-2]
        script.write_text(run(TRIPSEAL, *command, "--db", db, "--sql").output)
        seconds = run("sqlite3", "-readonly", db, f".read '{script}'").seconds
        print(f"  {seconds:8.2f} s   {shlex.join(command)} --sql", file=sys.stderr)
        timed.append((seconds, shlex.join(command)))
    server.close()
    seconds, slowest = max(timed)
    return f"{ratio(seconds, import_s)}, `{slowest}`"


def measure_growth(rows: int, smallest: int, *order: str) -> tuple[str, float]:
    """The two sizes in turn, because the machine's speed drifts over minutes. Gives the peak memory too."""
    csv, small_csv = generate("city.csv", rows, *order), generate("smallest.csv", smallest, *order)

    def small_seconds() -> float:
        """Over as many rows as the large run has: one second alone may fall in a fast or a slow spell."""
        # Its own file: deleting a large one would slow the small run after it.
        return mean(ingest(small_csv, "smallest.db").seconds for _ in range(rows // smallest))

    rounds = [(ingest(csv), small_seconds()) for _ in range(ROUNDS)]
    large, small = median_run([turn[0] for turn in rounds]), median(turn[1] for turn in rounds)
    return ratio(large.seconds, small) if rows > smallest else "", large.peak_mib


def measure(rows: int, smallest: int) -> dict[str, str]:
    print(f"{rows:,} rows", file=sys.stderr)
    shuffled, shuffled_mib = measure_growth(rows, smallest, "shuffled")
    in_order, _ = measure_growth(rows, smallest)
    csv = WORK / "city.csv"
    # In turn, so that a slow spell of the machine falls on all four.
    rounds = [
        (
            ingest(csv),
            run(TRIPSEAL, "verify", "--db", WORK / "trips.db"),
            duckdb_load(csv),
            run("sqlite3", fresh("import.db"), f".import --csv '{csv}' trips"),
        )
        for _ in range(ROUNDS)
    ]
    ours, verify, duckdb, sqlite = (median_run(list(runs)) for runs in zip(*rounds, strict=True))
    found = {
        "ingest / DuckDB": ratio(ours.seconds, duckdb.seconds),
        "ingest / `sqlite3 .import`": ratio(ours.seconds, sqlite.seconds),
        "peak memory of ingest": f"{max(ours.peak_mib, shuffled_mib):.0f} MiB (DuckDB {duckdb.peak_mib:.0f})",
        "sealed file / CSV": ratio((WORK / "trips.db").stat().st_size / 1e9, csv.stat().st_size / 1e9, "GB"),
        "`verify` / ingest": ratio(verify.seconds, ours.seconds),
    }
    measure_serving(found, ours.seconds)
    found["slowest `--sql` script / `sqlite3 .import`"] = measure_scripts(sqlite.seconds) if rows == smallest else ""
    found |= {"ingest / the smallest, in day order": in_order, "ingest / the smallest, shuffled": shuffled}
    for name in ("city.csv", "smallest.csv", "smallest.db", "trips.db", "peer.duckdb", "import.db", "script.sql"):
        fresh(name)
    return found


def main() -> None:
    sizes = [int(rows) for rows in sys.argv[1:]] or [1_000_000, 10_000_000]
    prepare()
    results = [measure(rows, min(sizes)) for rows in sizes]
    print("| |" + "".join(f" {rows:,} rows |" for rows in sizes) + " Bound | Aim |")
    print("|---|" + "---|" * (len(sizes) + 2))
    for name in results[0]:
        cells = [*(found[name] for found in results), *TARGETS.get(name, ("", ""))]
        print(f"| {name} | {' | '.join(cells)} |")
    if len(sys.argv) == 1:
        print(flush=True)
        subprocess.run([sys.executable, ROOT / "benches" / "timetable.py", "--no-build"], check=True)
        print(flush=True)
        subprocess.run([sys.executable, ROOT / "benches" / "reading.py", "--binary", TRIPSEAL], check=True)
        print(flush=True)
        subprocess.run([sys.executable, ROOT / "benches" / "statements.py"], check=True)


if __name__ == "__main__":
    main()
