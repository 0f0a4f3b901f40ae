//! Reads a ledger: what was paid to each party, and its fines and credits.

use crate::error::Result;
use crate::ingest::parse::date::DateOrder;
use crate::ingest::read::batch::Record;
use crate::ingest::read::input::Input;
use crate::ingest::side_table::{Dates, Expected, Line, SideTable, Unread};
use crate::model::contract::dealings::{Entry, EntryKind};
use crate::model::contract::money::exactly;
use crate::model::id::squash;
use crate::model::words::quoted;

const HEADINGS: [&str; 6] = ["party", "date", "kind", "amount", "reason", "approver"];
const MAX_THOUSANDTHS: i64 = 10_000_000_000_000;

const EXPECTED: Expected = Expected {
    rows_are: "ledger lines",
    max_rows: 100_000,
    is_header,
    without_header: "a ledger is a table with the header party,date,kind,amount,reason,approver, and lines such as \
         Alpha,2026-07-31,paid,1406500,July,Accounts. No such header was found.",
};

pub struct LedgerFile {
    pub entries: Vec<Entry>,
    /// The order that was given, if any date needed one.
    pub date_order: Option<DateOrder>,
    pub unread: Unread,
}

fn is_header(record: Record<'_>) -> bool {
    let has = |heading: &&str| record.cells().any(|cell| squash(cell) == *heading);
    HEADINGS[..4].iter().all(has)
}

pub fn read(input: &Input, source: u16, date_order: Option<DateOrder>) -> Result<LedgerFile> {
    let table = SideTable::read(input, &EXPECTED)?;
    let places = HEADINGS.map(|name| table.header.iter().position(|cell| squash(cell) == name));
    let dates = Dates::among(table.rows.iter().map(|row| row.cell(places[1])), date_order);
    let read = |row: &Line| {
        entry(
            source,
            row.line,
            places.map(|place| row.cell(place)),
            &dates,
        )
        .map_err(|why| input.problem(format!("line {}: {why}", row.line)))
    };
    Ok(LedgerFile {
        entries: table.rows.iter().map(read).collect::<Result<_>>()?,
        date_order: date_order.filter(|_| dates.need_an_order),
        unread: table.unread(|place| places.contains(&Some(place))),
    })
}

fn entry(source: u16, line: u32, cells: [&str; 6], dates: &Dates) -> Result<Entry, String> {
    let [party, date, kind, amount, reason, approver] = cells;
    let Some(kind) = EntryKind::from_name(&squash(kind)) else {
        return Err(format!(
            "the kind {} is not paid, fine or credit. Write one of those.",
            quoted(kind)
        ));
    };
    let [Some(date), _] = dates.bounds([date, "", ""])? else {
        return Err("the date is empty. Give any day of the period that it is for.".into());
    };
    let Some(thousandths) = thousandths(amount) else {
        return Err(format!(
            "the amount {} is not a plain number such as 1500 or 1500.50. To take money back, write a fine.",
            quoted(amount)
        ));
    };
    if kind != EntryKind::Paid && (reason.is_empty() || approver.is_empty()) {
        return Err(format!(
            "a {kind} changes what is payable, so it needs a reason and an approver."
        ));
    }
    Ok(Entry {
        source,
        line,
        party: party.into(),
        date,
        kind,
        thousandths,
        reason: reason.into(),
        approver: approver.into(),
    })
}

/// Commas may group the digits, as in 1,500,000 and 15,00,000. One that may be a decimal point is refused.
fn thousandths(amount: &str) -> Option<i64> {
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let is_grouped = whole
        .rsplit_once(',')
        .is_none_or(|(_, last)| last.len() == 3)
        && !fraction.contains(',');
    exactly(&amount.replace(',', ""), 3).filter(|&number| is_grouped && number <= MAX_THOUSANDTHS)
}
