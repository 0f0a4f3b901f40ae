"""Times a year's statements against ingest, and checks their amounts against the stock shell's.

    python3 benches/statements.py [ROWS]

It uses the release build that benches/run.py makes.
"""

import csv
import io
import json
import sys
from pathlib import Path
from statistics import median

from measure import Server, Usage, median_run, run

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
TRIPSEAL = ROOT / "target" / "release" / "tripseal"
GENERATE = ROOT / "target" / "release" / "examples" / "generate"
OWNERS = 20
ROUNDS = 5

CONTRACT = """
name = "A city's year"
currency = "INR"
party = "operator"
period = "month"
fee = { amount = 15000000, cap_pct = 25 }

[[trip_charge]]
clause = "1"
event = "late_arrival"
bands = [{ from_min = 10, amount = 200 }, { from_min = 20, amount = 500 }]

[[trip_charge]]
clause = "2"
event = "late_departure"
time_of_day = "07:00-10:00"
weekday = "weekdays"
bands = [{ from_min = 3, amount = 100 }]

[[target]]
clause = "3"
measure = "arrival"
grace_pct_of_run = 10
grace_max_min = 15
target_pct = 80
step_pct = 1
penalty_pct_per_step = 0.25
bonus_pct_per_step = 0.05

[[bus_day_charge]]
clause = "4"
buses = 30
amount = 5000
"""


def prepare(rows: int) -> list[str | Path]:
    """Gives the arguments of ingest. Each route's buses belong to one of the owners."""
    export, owners, contract = WORK / "year.csv", WORK / "owners.csv", WORK / "contract.toml"
    WORK.mkdir(parents=True, exist_ok=True)
    export.write_text(run(GENERATE, "city", str(rows)).output)
    with export.open() as file:
        routes = sorted({row["route_id"] for row in csv.DictReader(file)})
    owners.write_text("route,operator\n" + "".join(f"{id},Owner {n % OWNERS + 1}\n" for n, id in enumerate(routes)))
    contract.write_text(CONTRACT)
    return [export, "--lookup", owners, "--contract", contract]


def main() -> None:
    sources = prepare(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    db, script = WORK / "year.db", WORK / "statements.sql"

    def ingest() -> Usage:
        db.unlink(missing_ok=True)
        return run(TRIPSEAL, "ingest", *sources, "--db", db)

    # In turn, so that a slow spell of the machine falls on both.
    rounds = [(ingest(), run(TRIPSEAL, "statement", "--db", db, "--csv")) for _ in range(ROUNDS)]
    sealing, every = (median_run(list(runs)) for runs in zip(*rounds, strict=True))
    ours = {(row["party"], row["period"]): row["deduction"] for row in csv.DictReader(io.StringIO(every.output))}

    script.write_text(run(TRIPSEAL, "statement", "--db", db, "--sql").output)
    shell = run("sqlite3", "-readonly", "-json", db, f".read '{script}'")
    lines = json.JSONDecoder().raw_decode(shell.output)[0]
    if ours != {(line["party"], line["period"]): line["deduction"] for line in lines}:
        raise SystemExit("tripseal and the shell give different amounts")

    server = Server(TRIPSEAL, db)
    server.call("describe_dataset", {})
    page, one = (server.call("get_statement", asked, ROUNDS)[0] for asked in ({}, {"party": "Owner 1"}))
    trips = server.call("get_statement", {"party": "Owner 1", "date_range": "2026-07", "clause": "all"}, ROUNDS)[0]
    server.close()

    cpu = median(turn[1].cpu_s / turn[0].cpu_s for turn in rounds)
    print("| | Time | Of ingest |\n|---|---|---|")
    for name, seconds in [
        ("ingest, with the look-up and the contract", sealing.seconds),
        (f"all {len(ours)} statements as CSV, with the seal check ({cpu:.2f} by processor time)", every.seconds),
        ("over MCP: their total and first page", page),
        ("over MCP: one owner's year", one),
        ("over MCP: a page of the trips behind one owner's month", trips),
        ("the `--sql` script in the shell", shell.seconds),
    ]:
        print(f"| {name} | {seconds:.2f} s | {seconds / sealing.seconds:.2f} |")
    for path in (sources[0], db, script):
        Path(path).unlink()


if __name__ == "__main__":
    main()
