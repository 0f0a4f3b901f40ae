"""What a served folder of daily files costs: `python3 benches/folder.py [ROWS]`.

It lives through the last DAYS days one at a time, and from the files that are kept works out a whole year's.
"""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from measure import Server, run
from run import GENERATE, TRIPSEAL, WORK, fresh, prepare

DAYS = 40
MIB = 1 << 20


def daily_files(city: Path) -> list[tuple[str, str]]:
    days: defaultdict[str, list[str]] = defaultdict(list)
    with city.open() as rows:
        header = next(rows)
        for row in rows:
            days[row.split(",", 2)[1]].append(row)
    return [(f"{day}.csv", header + "".join(days[day])) for day in sorted(days)]


def fresh_answer_s(server: Server) -> float:
    """Until an answer is of the folder as it is."""
    started = time.perf_counter()
    while True:
        _, result = server.request("tools/call", {"name": "get_route_performance", "arguments": {"route_id": "12"}})
        if "could not be sealed" in str(result):
            raise SystemExit(result)
        if not result["isError"] and "older sealed file" not in str(result):
            return time.perf_counter() - started


def measure(binary: Path, city: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    files = daily_files(city)
    for name, text in files[:-DAYS]:
        (folder / name).write_text(text)
    server = Server(binary, folder, "--exports")
    fresh_answer_s(server)
    days, ingests = [], []
    for number, (name, text) in enumerate(files[-DAYS:]):
        (folder / name).write_text(text)
        days.append(fresh_answer_s(server))
        if number % 8 == 0:
            ingests.append(run(binary, "ingest", *sorted(folder.glob("*.csv")), "--db", fresh("trips.db")).seconds)
    day_s, ingest_s = median(days), median(ingests)
    print(
        f"| one more day, until its answer / ingest | {day_s / ingest_s:.2f} ({day_s:.2f} / {ingest_s:.2f} s) | 1.5 |"
    )

    sealed = sorted((folder / "sealed").glob("*.db"))
    (folder / files[0][0]).touch()
    print(f"| a touched file, until the answer | {fresh_answer_s(server) * 1000:.0f} ms | |")
    server.close()
    if sorted((folder / "sealed").glob("*.db")) != sealed:
        raise SystemExit("a touched file was sealed again")

    # A sealed file grows with its days, and a year keeps eleven months' last and the newest three.
    size = sealed[-1].stat().st_size / MIB
    year = size * (sum(range(1, 12)) / 12 + 3)
    print(f"| sealed files kept of {DAYS + 1} | {len(sealed)}, the newest of {size:.0f} MiB | |")
    print(f"| so sealed/ after a year / with every file kept | {year:.0f} / {size * len(files) / 2:.0f} MiB | |")


if __name__ == "__main__":
    prepare()
    with fresh("year.csv").open("wb") as file:
        subprocess.run([GENERATE, "city", sys.argv[1] if sys.argv[1:] else "1000000"], stdout=file, check=True)
    measure(TRIPSEAL, WORK / "year.csv", WORK / "served")
