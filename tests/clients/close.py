"""Closing a month through the official Python client: contract, statements, a claim, a payment, a correction.

Usage: python3 close.py TRIPSEAL FOLDER
"""

import asyncio
import re
import sys
import zipfile
from functools import partial
from pathlib import Path

from asking import when_sealed

from mcp import Client, StdioServerParameters

CONTRACT = """name = "Owners"
currency = "INR"
party = "operator"
period = "month"
issuer = "City Bus"
dispute_days = 15
dispute_contact = "accounts@example.com"
[fee]
amount = 1500000
[[trip_charge]]
clause = "4.1"
event = "late_arrival"
bands = [{ from_min = 10, amount = 100 }]
"""
LATE_EACH_DAY = {"Alpha": 1, "Beta": 2, "Gamma": 0}
JUNE, JULY = "2026-06", "2026-07"


def export(month: str, days: range, late_each_day: dict[str, int]) -> str:
    """Three trips a day for each owner, on a route of his own."""
    lines = ["trip_id,route_id,operator,scheduled_arrival,actual_arrival"]
    for day in days:
        for owner, late in late_each_day.items():
            for trip in range(3):
                hour = f"{month}-{day:02}T{8 + trip:02}"
                minutes = 20 if trip < late else 1
                lines.append(f"{owner[0]}-{trip},{owner[0]},{owner},{hour}:00:00+05:30,{hour}:{minutes:02}:00+05:30")
    return "\n".join(lines) + "\n"


def write_claim(sent: Path, claim: str, returned: Path) -> None:
    """On the first trip of the sheet Trips, in its last column."""
    with zipfile.ZipFile(sent) as book, zipfile.ZipFile(returned, "w") as copy:
        for name in book.namelist():
            part = book.read(name).decode()
            if name == "xl/worksheets/sheet3.xml":
                column = re.findall(r'<c r="([A-Z]+)2"', part)[-1]
                cell = f'<c r="{column}3" t="inlineStr"><is><t>{claim}</t></is></c>'
                part = part.replace('</row><row r="4"', cell + '</row><row r="4"')
            copy.writestr(name, part)


async def close(client: Client, folder: Path) -> None:
    ask = partial(when_sealed, client)

    async def approve(kind: str, text: str) -> None:
        proposed = await ask("propose_change", kind=kind, text=text)
        assert not proposed["refused"], proposed["summary"]
        file = folder / proposed["file"]
        file.rename(folder / "approved" / file.name)

    async def alpha(month: str, *fields: str) -> list[str]:
        (own,) = (await ask("get_statement", party="Alpha", date_range=month))["statements"]
        return [own.get(field) for field in fields]

    async def paper(month: str, form: str) -> Path:
        (file,) = (await ask("make_document", kind="statement", party="Alpha", date_range=month, format=form))["files"]
        return folder / "documents" / str(file["name"])

    def amounts_to_pay(page: str) -> list[str]:
        return re.findall(r'class="figure">INR ([^<]*)<', page)

    assert (await ask("make_document", kind="statement"))["refused"]
    await approve("contract", CONTRACT)
    assert await alpha(JUNE, "payable") == ["1497000.00"]

    progress: list[float] = []

    async def hear(done: float, total: float | None, message: str | None) -> None:
        progress.append(done)

    made = await client.call_tool("make_document", {"kind": "statement", "date_range": JUNE}, progress_callback=hear)
    links = [block.uri for block in made.content if block.type == "resource_link"]
    pages = [getattr((await client.read_resource(link)).contents[0], "text", "") for link in links]
    assert [amounts_to_pay(page) for page in pages] == [["14,97,000.00"], ["14,94,000.00"], ["15,00,000.00"]]
    assert all("City Bus" in page and "15 Jul 2026" in page for page in pages)
    assert progress == [0, 1, 2, 3], progress

    # Alpha claims its trip of 1 June, and sends the workbook back.
    write_claim(await paper(JUNE, "xlsx"), "The road was closed", folder / "from Alpha.xlsx")
    assert await alpha(JUNE, "payable", "disputed") == ["1497000.00", "100.00"]
    await approve("exception", "trip_ids,dates,party,reason,approver\nA-0,2026-06-01,Alpha,Road closed,Operations\n")
    assert await alpha(JUNE, "payable", "disputed") == ["1497100.00", "0.00"]

    await approve("ledger", "party,date,kind,amount,reason,approver\nAlpha,2026-06-30,paid,1497100,June,Accounts\n")
    assert await alpha(JUNE, "paid", "balance") == ["1497100.00", "0.00"]

    # The trip of 3 June was on time after all.
    await approve("settings", 'corrections = "later-wins"')
    (folder / "3 June again.csv").write_text(export(JUNE, range(3, 4), {**LATE_EACH_DAY, "Alpha": 0}))
    assert await alpha(JUNE, "payable", "balance") == ["1497200.00", "100.00"]
    (folder / "July.csv").write_text(export(JULY, range(1, 32), LATE_EACH_DAY))
    assert await alpha(JULY, "payable", "brought_forward") == ["1496900.00", "100.00"]
    page = (await paper(JULY, "html")).read_text()
    assert amounts_to_pay(page) == ["14,97,000.00"] and "Brought forward" in page
    print("June is paid, and its correction is in July.")


async def main(program: str, folder: Path) -> None:
    folder.mkdir()
    (folder / "June.csv").write_text(export(JUNE, range(1, 31), LATE_EACH_DAY))
    async with Client(StdioServerParameters(command=program, args=["serve", "--exports", str(folder)])) as client:
        await close(client, folder)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
