"""An operations lead's June, through the official Python client. She drops files in and approves proposals.

Usage: python3 month.py TRIPSEAL FOLDER
"""

import asyncio
import sys
from functools import partial
from pathlib import Path

from asking import when_sealed

from mcp import Client, StdioServerParameters

CONTRACT = """name = "Owners"
currency = "INR"
party = "folder"
period = "month"
[fee]
amount = 10000
[[trip_charge]]
clause = "1"
event = "late_arrival"
bands = [{ from_min = 10, amount = 100 }]
"""
PROFILE = """[columns]
trip_id = "Duty"
route_id = "Line no"
scheduled_arrival = "Due at"
actual_arrival = "Came at"
"""
HEADERS = {"Alpha": "trip_id,route_id,scheduled_arrival,actual_arrival", "Beta": "Duty,Line no,Due at,Came at"}
WEEKS = [range(1, 8), range(8, 15), range(15, 22), range(22, 31)]


def export(owner: str, days: range, late_each_day: int) -> str:
    """Five trips a day, on a route named for the owner."""
    lines = [HEADERS[owner]]
    for day in days:
        for trip in range(5):
            hour = f"2026-06-{day:02}T{8 + trip:02}"
            minutes = 20 if trip < late_each_day else 1
            lines.append(f"{owner}-{trip},{owner[0]},{hour}:00:00+05:30,{hour}:{minutes:02}:00+05:30")
    return "\n".join(lines) + "\n"


async def live(client: Client, folder: Path) -> None:
    ask = partial(when_sealed, client)

    def drop(name: str, text: str) -> None:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)

    async def approve(kind: str, text: str) -> str:
        proposed = await ask("propose_change", kind=kind, text=text)
        assert not proposed["refused"], proposed["summary"]
        file = folder / proposed["file"]
        file.rename(folder / "approved" / file.name)
        return str(proposed["summary"])

    async def deductions(**arguments: object) -> list[str]:
        return [own["deduction"] for own in (await ask("get_statement", **arguments))["statements"]]

    assert "get_statement" in [tool.name for tool in (await client.list_tools()).tools]
    drop("Alpha/week 1.csv", export("Alpha", WEEKS[0], 1))
    assert (await ask("get_route_performance", route_id="A"))["late_count"] == 7

    # A second owner's layout, and an invoice.
    drop("Beta/week 1.csv", export("Beta", WEEKS[0], 2))
    drop("invoice.csv", "Invoice no,Item,Amount\n17,Diesel,4000\n")
    assert "propose_change with kind profile" in str((await ask("rank_routes"))["caveats"])
    assert "Came at" in (await ask("propose_change", kind="profile"))["text"]
    assert "35 added" in await approve("profile", PROFILE)
    await approve("contract", CONTRACT)
    for number, days in enumerate(WEEKS[1:], start=2):
        drop(f"Alpha/week {number}.csv", export("Alpha", days, 1))
        drop(f"Beta/week {number}.csv", export("Beta", days, 2))
        assert await deductions() == [f"{100 * days[-1]}.00", f"{200 * days[-1]}.00"]
    quoted = (await ask("get_history"))["sealings"][0]["number"]

    # An owner's own waiver only waits.
    drop("Beta/waiver.csv", "route,reason,approver\nB,Traffic,Beta\n")
    statement = await ask("get_statement")
    assert "waits for approval" in str(statement["caveats"]) and "exceptions" not in statement

    # A correction, whose name sorts first.
    drop("Alpha/3 June again.csv", export("Alpha", range(3, 4), 0))
    assert "later-wins" in str((await ask("get_route_performance", route_id="A"))["caveats"])
    await approve("settings", 'corrections = "later-wins"')
    assert await deductions() == ["2900.00", "6000.00"]
    assert await deductions(as_of=quoted) == ["3000.00", "6000.00"]
    assert "changed earlier trips" in str((await ask("rank_routes", date_range="2026-06-03"))["caveats"])
    assert "changed earlier trips" not in str((await ask("rank_routes", date_range="2026-06-20"))["caveats"])
    print("June is closed.")


async def main(program: str, folder: Path) -> None:
    folder.mkdir()
    async with Client(StdioServerParameters(command=program, args=["serve", "--exports", str(folder)])) as client:
        await live(client, folder)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
