"""Measures the timetable on two generated feeds: a large city's, and a country's the size of Germany's.

Run `python3 benches/timetable.py`. It needs Linux, cargo, the sqlite3 shell and 8 GB of disk, prints Markdown
tables, and exits with 1 if a target is missed. With `--before`, the targets are set by that earlier binary.
"""

from __future__ import annotations

import argparse
import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from measure import Json, Server, run

ROOT = Path(__file__).resolve().parent.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
TRIPSEAL = RELEASE / "tripseal"
STOP_TIMES = {"city": 5_000_000, "country": 35_000_000}
MAX_INGEST_MIB = {"city": 1024, "country": 2048}
INGEST_RUNS = 3
MAX_LOOK_UP_GROWTH = 2.0
MAX_JOURNEY_GROWTH = 10.0
MAX_JOURNEY_AGAINST_BEFORE = 0.5
DATE = "2026-06-16"

Stop = dict[str, str]


@dataclass
class Question:
    label: str
    tool: str
    calls: int
    # From two stops and a time.
    arguments: Callable[[Stop, Stop, str], Json]
    is_new: bool = False


def journey(**options: object) -> Callable[[Stop, Stop, str], Json]:
    return lambda a, b, t: {"from_stop": a["stop_id"], "to_stop": b["stop_id"], "date": DATE, "time": t, **options}


def around(stop: Stop, _other: Stop, _time: str) -> Json:
    return {"lat": float(stop["stop_lat"]), "lon": float(stop["stop_lon"]), "radius_m": 1000}


LOOK_UPS = [
    Question("Stop search, whole name", "search_stops", 500, lambda a, _b, _t: {"name": a["stop_name"].lower()}),
    Question("Stop search, a common word", "search_stops", 500, lambda a, _b, _t: {"name": a["stop_name"].split()[-1]}),
    Question("Stop search, within 1 km", "search_stops", 500, around),
    Question("Departures", "get_departures", 500, lambda a, _b, t: {"stop": a["stop_id"], "date": DATE, "time": t}),
]
JOURNEY = Question("Journey, and the next two", "find_journey", 100, journey())
OTHER_JOURNEYS = [
    Question("Journey alone", "find_journey", 100, journey(alternatives=0), is_new=True),
    Question("Arriving by", "find_journey", 40, journey(arrive_by=True), is_new=True),
    Question("Fewest changes", "find_journey", 40, journey(criterion="fewest_changes"), is_new=True),
    Question("Fastest in 24 hours", "find_journey", 40, journey(criterion="fastest"), is_new=True),
]


def compare_ingest(feed: Path, sealed: Path, runs: int) -> list[str]:
    """Gives the targets that were missed."""
    plain = feed.with_suffix(".plain")
    imports = [f'.import --csv "{file}" {file.stem}' for file in sorted(feed.glob("*.txt"))]
    commands: dict[Path, list[str | Path]] = {
        sealed: [TRIPSEAL, "ingest", "--gtfs", feed, "--db", sealed],
        plain: ["sqlite3", plain, *imports],
    }
    rounds = []
    for _ in range(runs):
        for output in commands:
            output.unlink(missing_ok=True)
        rounds.append([run(*command) for command in commands.values()])
    seconds, peaks = [], []
    labels = ["`tripseal ingest --gtfs`", "`sqlite3 .import`"]
    for label, output, usages in zip(labels, commands, zip(*rounds, strict=True), strict=True):
        seconds.append(statistics.median(usage.seconds for usage in usages))
        peaks.append(max(usage.peak_mib for usage in usages))
        cpu = statistics.median(usage.cpu_s for usage in usages)
        size = output.stat().st_size / 2**20
        print(f"| {feed.name} | {label} | {seconds[-1]:.1f} | {cpu:.1f} | {peaks[-1]:.0f} | {size:.0f} |", flush=True)
    plain.unlink()
    is_met = seconds[0] <= seconds[1] and peaks[0] <= MAX_INGEST_MIB[feed.name]
    return [] if is_met else [f"ingest of the {feed.name}"]


@dataclass
class Timings:
    cpu_ms: list[float] = field(default_factory=list)
    found: int = 0

    def percentile(self, percent: int) -> float:
        return statistics.quantiles(self.cpu_ms, n=100, method="inclusive")[percent - 1]

    def __str__(self) -> str:
        return f"{self.percentile(50):,.2f} / {self.percentile(95):,.2f} ({self.found})" if self.cpu_ms else ""


class Served:
    """`tripseal serve` on one feed, with that feed's stops to ask about."""

    def __init__(self, label: str, binary: Path, feed: Path, sealed: Path) -> None:
        with (feed / "stops.txt").open(encoding="utf-8") as file:
            stops: list[Stop] = sorted(csv.DictReader(file), key=lambda stop: float(stop["stop_lat"]))
        # A journey across the country goes from its southern fifth to its northern.
        fifth = len(stops) // 5
        self.ends = [stops[:fifth], stops[-fifth:]] if feed.name == "country" else [stops, stops]
        self.label = label
        self.server = Server(binary, sealed)
        # The first call waits for the seal to be checked.
        self.server.call("describe_dataset", {})
        self.start_s = self.server.cpu_s()

    def ask(self, question: Question, seed: int, timings: Timings) -> None:
        chance = random.Random(seed)
        first, second = (chance.choice(stops) for stops in self.ends)
        clock = f"{chance.randrange(6, 20):02}:{chance.randrange(60):02}"
        before = self.server.cpu_s()
        _, answer = self.server.call(question.tool, question.arguments(first, second, clock))
        timings.cpu_ms.append(1000 * (self.server.cpu_s() - before))
        timings.found += bool(answer.get("total") or answer.get("found"))


def measure(question: Question, servers: list[Served]) -> list[Timings]:
    """The servers take turns, so that other work on the machine slows them alike."""
    timings = [Timings() for _ in servers]
    for seed in range(question.calls):
        for served, own in zip(servers, timings, strict=True):
            if not (question.is_new and served.label == "city, before"):
                served.ask(question, seed, own)
    print(f"| {question.label} | {question.calls} | {' | '.join(map(str, timings))} |", flush=True)
    return timings


def compare_questions(servers: list[Served]) -> list[str]:
    """The first server sets the targets, and the last two are this build's city and country."""
    print("\nMilliseconds of the server's CPU time: p50 / p95 (calls that found something).\n")
    print(f"| Question | Calls | {' | '.join(served.label for served in servers)} |\n|---|---|{'---|' * len(servers)}")
    missed = []
    for question in LOOK_UPS:
        base, *_, country = measure(question, servers)
        if country.percentile(50) > MAX_LOOK_UP_GROWTH * base.percentile(50):
            missed.append(question.label)
    timings = measure(JOURNEY, servers)
    base, city, country = timings[0], timings[-2], timings[-1]
    if base is not city and country.percentile(95) > MAX_JOURNEY_GROWTH * base.percentile(95):
        missed.append("a journey across the country")
    if base is not city and city.percentile(50) > MAX_JOURNEY_AGAINST_BEFORE * base.percentile(50):
        missed.append("a journey in the city")
    for question in OTHER_JOURNEYS:
        measure(question, servers)
    print(f"| Start, with the seal check | | {' | '.join(f'{served.start_s:.1f} s' for served in servers)} |")
    print(f"| Peak memory of `serve` | | {' | '.join(f'{served.server.peak_mib():.0f} MiB' for served in servers)} |")
    for served in servers:
        served.server.close()
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, help="the binary of release 0.1, to measure on the city too")
    parser.add_argument("--scale", type=float, default=1, help="the feeds' size, as a share of the usual")
    parser.add_argument("--ingest-runs", type=int, default=INGEST_RUNS)
    parser.add_argument("--no-build", action="store_true", help="use the release build as it is")
    options = parser.parse_args()
    if not options.no_build:
        subprocess.run(["cargo", "build", "--release", "--bins", "--example", "generate"], cwd=ROOT, check=True)
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        feeds = [Path(scratch, name) for name in STOP_TIMES]
        print("| Feed | Ingest | Seconds | CPU seconds | Peak MiB | File MiB |\n|---|---|---|---|---|---|")
        for feed in feeds:
            size = round(options.scale * STOP_TIMES[feed.name])
            run(RELEASE / "examples" / "generate", f"{feed.name}-feed", str(size), feed)
            missed += compare_ingest(feed, feed.with_suffix(".db"), options.ingest_runs)
        servers = [Served(feed.name, TRIPSEAL, feed, feed.with_suffix(".db")) for feed in feeds]
        if options.before:
            earlier = Path(scratch, "before.db")
            run(options.before, "ingest", "--gtfs", feeds[0], "--db", earlier)
            servers.insert(0, Served("city, before", options.before, feeds[0], earlier))
        missed += compare_questions(servers)
    if missed:
        sys.exit(f"Targets missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
