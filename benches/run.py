"""Measures tripseal beside DuckDB on four shapes of export, and checks that their answers agree.

    python3 benches/run.py [--rows ROWS] [--shape SHAPE]... [--binary FILE]

It needs Linux, cargo and about 3 GB under target/ for a million rows, and installs DuckDB there if Python lacks it.
The table goes to standard output, and the time of every call to standard error.
"""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import queries
from measure import Json, Server, Usage, median_run, run

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
TRIPSEAL = ROOT / "target" / "release" / "tripseal"
GENERATE = ROOT / "target" / "release" / "examples" / "generate"
HAS_DUCKDB = importlib.util.find_spec("duckdb") is not None
PYTHON = Path(sys.executable) if HAS_DUCKDB else WORK / "venv" / "bin" / "python"
ROUNDS = 3
CALLS = 21

SHAPES = ["city", "wide", "minutes", "stops"]
INGEST = "ingest / DuckDB"
FORMS = "Parquet, JSON Lines or day-first ingest / the same rows as ISO CSV"
HEADLINE = "one route's week or year, and the top ten / DuckDB"
BREAKDOWN = "a page of a breakdown / DuckDB"
STOPS = "one route's week of stops or headways / DuckDB"
STATEMENTS = "every statement / ingest"
COPIES = "`diff`; `export` to CSV or Parquet / ingest"
DOCUMENTS = "`report`; `pack` / ingest"
MEMORY = "peak MiB of `serve`, with eight of its worst questions at once"
VERIFY = "`verify` / ingest"
INGEST_MEMORY = "peak MiB of ingest"
SIZE = "sealed file / CSV"
SLOWEST = "seconds of the slowest other call"
# What a release must reach, and what it works towards.
TARGETS = {
    INGEST: ("0.65", "0.4"),
    FORMS: ("1.5", "1"),
    HEADLINE: ("1.0", "0.5"),
    BREAKDOWN: ("3", "0.5"),
    STOPS: ("2", "0.5"),
    STATEMENTS: ("2", "0.5"),
    COPIES: ("2", "1"),
    DOCUMENTS: ("4", "2"),
    MEMORY: ("250", "100"),
    VERIFY: ("0.5", "0.25"),
    INGEST_MEMORY: ("250", "125"),
    SIZE: ("0.8", "0.5"),
    SLOWEST: ("30", ""),
}


def prepare() -> None:
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    WORK.mkdir(parents=True, exist_ok=True)
    if not HAS_DUCKDB:
        subprocess.run([sys.executable, "-m", "venv", WORK / "venv"], check=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "-qr", ROOT / "benches" / "requirements.txt"], check=True)


def fresh(name: str | Path) -> Path:
    (WORK / name).unlink(missing_ok=True)
    return WORK / name


def minutes(seconds: float) -> float:
    return float((Decimal(f"{seconds:.2f}") / 60).quantize(Decimal("0.1"), ROUND_HALF_UP))


def agree(what: object, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{what}: tripseal gives {ours}, DuckDB {theirs}")


class Bench:
    """One shape, in a folder of its own."""

    def __init__(self, shape: str, binary: Path) -> None:
        self.shape, self.binary, self.folder = shape, binary, WORK / shape
        self.csv, self.db = self.folder / "trips.csv", self.folder / "trips.db"
        self.keep = ["--keep", "driver_id", "--keep", "km"] if shape in ("wide", "minutes") else []
        self.timed: list[tuple[float, tuple[str, Json]]] = []
        # For each line of the table, its worst figure and what that was of.
        self.worst: dict[str, tuple[float, str]] = {}

    def note(self, line: str, what: str, ours: float, theirs: float = 1) -> None:
        print(f"{self.shape:8}{ours / theirs:9.2f} ={ours:9.4f} /{theirs:8.4f}  {what or line}", file=sys.stderr)
        self.worst[line] = max(self.worst.get(line, (0, "")), (ours / theirs, what))

    def peer(self, *arguments: str | Path) -> str:
        return run(PYTHON, ROOT / "benches" / "peer.py", *arguments).output

    def ingest(self, source: Path, db: Path, *flags: str | Path) -> Usage:
        return run(self.binary, "ingest", source, *self.keep, *flags, "--db", fresh(db))

    def in_turn(self, *jobs: Callable[[], Usage]) -> list[Usage]:
        """So that a slow spell of the machine falls on all."""
        rounds = [[job() for job in jobs] for _ in range(ROUNDS)]
        return [median_run(list(runs)) for runs in zip(*rounds, strict=True)]

    def generate(self, rows: int) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.shape == "city":
            with self.csv.open("wb") as file:
                generator = self.binary.parent / "examples" / "generate"
                subprocess.run([generator, "city", str(rows)], stdout=file, check=True)
        else:
            run(PYTHON, ROOT / "benches" / "shapes.py", self.shape, str(rows), self.folder)
        if self.shape != "stops":
            run(PYTHON, ROOT / "benches" / "shapes.py", "forms", str(rows), self.folder)
        subprocess.run(["sync"], check=True)

    def seal(self) -> None:
        """The export alone, as DuckDB has it."""

        def load() -> Usage:
            kind = "visits" if self.shape == "stops" else "trips"
            return Usage(float(self.peer(kind, self.csv, fresh(self.folder / "peer.duckdb"))), 0, "")

        ours, theirs, verify = self.in_turn(
            lambda: self.ingest(self.csv, self.db), load, lambda: run(self.binary, "verify", "--db", self.db)
        )
        self.note(INGEST, "", ours.seconds, theirs.seconds)
        self.note(VERIFY, "", verify.seconds, ours.seconds)
        self.note(INGEST_MEMORY, "", ours.peak_mib)
        self.note(SIZE, "", self.db.stat().st_size / 1e9, self.csv.stat().st_size / 1e9)
        if self.shape != "stops":
            for form in ("trips.parquet", "trips.jsonl", "day-first.csv"):
                runs = [self.ingest(self.folder / form, self.folder / "form.db") for _ in range(ROUNDS)]
                self.note(FORMS, form, median_run(runs).seconds, ours.seconds)

    def ask(self, server: Server, line: str, question: queries.Question) -> None:
        seconds, answer = server.call(question.tool, question.arguments, CALLS)
        self.timed.append((seconds, (question.tool, question.arguments)))
        peer = json.loads(self.peer("query", self.folder / "peer.duckdb", question.sql))
        self.note(line, question.name, seconds, peer["seconds"])
        if line == HEADLINE:
            for own in answer.get("ranked", [answer]):
                _, trips, late, (p50, p90) = next(row for row in peer["rows"] if row[0] == own["route_id"])
                figures = [own[field] for field in ("trip_count", "late_count", "median_delay_min", "p90_delay_min")]
                agree(question.name, figures, [trips, late, minutes(p50), minutes(p90)])
        elif line == STOPS:
            agree(question.name, answer.get("on_time_count", answer.get("actual_wait_s")), peer["rows"][0][0])

    def serve(self) -> None:
        server = Server(self.binary, self.db)
        if self.shape == "stops":
            for question in queries.of_stops():
                self.ask(server, STOPS, question)
        else:
            for question in queries.headline("2026" if self.shape == "city" else "2024"):
                self.ask(server, HEADLINE, question)
            for question in queries.breakdowns(has_kept_columns=bool(self.keep)):
                self.ask(server, BREAKDOWN, question)
        for tool, arguments in queries.others(has_stops=self.shape == "stops"):
            seconds = server.call(tool, arguments, ROUNDS)[0]
            self.timed.append((seconds, (tool, arguments)))
            self.note(SLOWEST, " ".join([tool, *arguments]), seconds)
        server.close()
        server = Server(self.binary, self.db)
        slowest = [call for _, call in sorted(self.timed, key=lambda timed: -timed[0])]
        server.flood(slowest[:8])
        self.note(MEMORY, "", server.peak_mib())
        server.close()

    def commands(self) -> None:
        """Each is run once, with its seal check, on a file with all that the shape has."""
        named = {"--exceptions": "exceptions.csv", "--contract": "contract.toml", "--gtfs": "gtfs"}
        paths = {flag: self.folder / name for flag, name in named.items() if (self.folder / name).exists()}
        flags: list[str | Path] = [word for flag, path in paths.items() for word in (flag, str(path))]
        ingest_s = median_run([self.ingest(self.csv, self.db, *flags) for _ in range(ROUNDS)]).seconds
        earlier, earlier_db = self.folder / "earlier.csv", self.folder / "earlier.db"
        with earlier.open("wb") as file:
            subprocess.run(["head", "-n", "-25", self.csv], stdout=file, check=True)
        self.ingest(earlier, earlier_db)

        def time(line: str, what: str, *arguments: str | Path) -> None:
            self.note(line, what, run(self.binary, *arguments).seconds, ingest_s)

        if "--contract" in paths:
            time(STATEMENTS, "", "statement", "--db", self.db, "--csv")
        time(COPIES, "diff", "diff", earlier_db, self.db)
        for line, command, name in [
            (COPIES, "export", "out.csv"),
            (COPIES, "export", "out.parquet"),
            (DOCUMENTS, "report", "out.html"),
            (DOCUMENTS, "pack", "out.zip"),
        ]:
            time(line, f"{command} {Path(name).suffix}", command, "--db", self.db, "-o", fresh(self.folder / name))

    def cell(self, line: str) -> str:
        if line not in self.worst:
            return ""
        figure, what = self.worst[line]
        return f"**{float(f'{figure:.2g}'):g}** {what}".strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--binary", type=Path, help="one that is built already, with examples/generate beside it")
    asked = parser.parse_args()
    if not asked.binary:
        prepare()
    benches = [Bench(shape, asked.binary or TRIPSEAL) for shape in asked.shape or SHAPES]
    for bench in benches:
        bench.generate(asked.rows)
        bench.seal()
        bench.serve()
        bench.commands()
        shutil.rmtree(bench.folder)
    print(f"| At {asked.rows:,} rows | {' | '.join(bench.shape for bench in benches)} | Bound | Aim |")
    print("|---|" + "---|" * (len(benches) + 2))
    for line, targets in TARGETS.items():
        print(f"| {line} | {' | '.join([*(bench.cell(line) for bench in benches), *targets])} |")


if __name__ == "__main__":
    main()
