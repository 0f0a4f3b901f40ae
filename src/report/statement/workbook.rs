//! A party's statements as a workbook. Text goes into text cells, so none can be a formula.

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::PartyPage;
use crate::answer::reply::Limits;
use crate::error::{Error, Result};
use crate::model::contract::dealings::CLAIM_HEADING;
use crate::model::words::{clip_to, inert};
use crate::questions::contract::charged_trips::ChargedTrip;
use crate::questions::contract::figures::Line;

const MAX_CELL_CHARS: usize = 2000;

enum Cell<'a> {
    Text(Option<&'a str>),
    Number(Option<f64>),
    Money(Option<&'a str>),
}

fn text(text: &str) -> Cell<'_> {
    Cell::Text(Some(text))
}

fn money(amount: &str) -> Cell<'_> {
    Cell::Money(Some(amount))
}

fn number(count: u64) -> Cell<'static> {
    Cell::Number(Some(count as f64))
}

fn yes_or_no(truth: bool) -> Cell<'static> {
    text(if truth { "yes" } else { "no" })
}

/// A heading, a width in characters, and an item's cell.
type Column<T> = (&'static str, u16, fn(&T) -> Cell<'_>);

struct Listed<'a> {
    trip: &'a ChargedTrip,
    is_held: bool,
    party: &'a str,
}

pub fn write(page: &PartyPage) -> Result<Vec<u8>> {
    lay_out(page).map_err(|error| {
        Error::Failed(format!(
            "cannot write the workbook: {error}. Ask for fewer periods with --date-range."
        ))
    })
}

fn lay_out(page: &PartyPage) -> Result<Vec<u8>, XlsxError> {
    let settlement = &page.settlement;
    let mut book = Workbook::new();
    // No clock time goes in, so the same question gives the same bytes.
    book.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(1980, 1, 1)?),
    );
    let decimals = settlement
        .total_deduction
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    let money_format = Format::new()
        .set_num_format(format!("#,##0.{}", "0".repeat(decimals)).trim_end_matches('.'));
    let mut sheets = Sheets {
        book,
        money: money_format,
        page,
    };

    sheets.add(
        "Statements",
        &settlement.statements,
        &[
            ("Period", 22, |own| text(&own.period)),
            ("Currency", 10, |own| text(&own.currency)),
            ("Fee", 15, |own| Cell::Money(own.fee.as_deref())),
            ("Sum of the lines", 16, |own| {
                money(&own.deduction_before_cap)
            }),
            ("Capped", 9, |own| yes_or_no(own.capped)),
            ("Deduction", 15, |own| money(&own.deduction)),
            ("Official deduction", 18, |own| {
                Cell::Money(own.official_deduction.as_deref())
            }),
            ("Fee after deduction", 19, |own| {
                Cell::Money(own.fee_after_deduction.as_deref())
            }),
            ("After exceptions", 16, |own| {
                Cell::Money(own.deduction_after_exceptions.as_deref())
            }),
            ("At least", 15, |own| money(&own.deduction_at_least)),
            ("At most", 15, |own| money(&own.deduction_at_most)),
            ("Trips", 8, |own| number(own.trip_count)),
            ("Flagged", 9, |own| number(own.flagged_count)),
            ("Incomplete", 12, |own| yes_or_no(own.incomplete)),
            ("Held", 15, |own| money(&own.held)),
            ("Payable", 15, |own| Cell::Money(own.payable.as_deref())),
        ],
    )?;
    let lines: &[Column<Line>] = &[
        ("Period", 22, |line| text(&line.period)),
        ("Clause", 10, |line| text(&line.clause)),
        ("Count", 8, |line| number(line.count)),
        ("Amount", 15, |line| money(&line.amount)),
        ("After exceptions", 16, |line| {
            Cell::Money(line.amount_after_exceptions.as_deref())
        }),
        ("Why", 100, |line| text(&line.explanation)),
        ("Held", 15, |line| money(&line.held)),
        ("Why, after exceptions", 100, |line| {
            Cell::Text(line.explanation_after_exceptions.as_deref())
        }),
    ];
    let statements = settlement.statements.iter();
    sheets.add(
        "Lines",
        statements.clone().flat_map(|own| &own.lines),
        lines,
    )?;
    if statements.clone().any(|own| !own.earnings.is_empty()) {
        sheets.add("Earnings", statements.flat_map(|own| &own.earnings), lines)?;
    }
    let charged = settlement.trips.iter().map(|trip| (trip, false));
    let trips = charged.chain(settlement.held_trips.iter().map(|trip| (trip, true)));
    let trips = Vec::from_iter(trips.map(|(trip, is_held)| Listed {
        trip,
        is_held,
        party: &page.party,
    }));
    sheets.add(
        "Trips",
        &trips,
        &[
            ("Period", 22, |own| text(&own.trip.period)),
            ("Clause", 10, |own| text(&own.trip.clause)),
            ("Date", 12, |own| text(&own.trip.service_date)),
            ("Trip", 14, |own| Cell::Text(own.trip.trip_id.as_deref())),
            ("Route", 10, |own| Cell::Text(own.trip.route_id.as_deref())),
            ("Vehicle", 14, |own| {
                Cell::Text(own.trip.vehicle_plate.as_deref())
            }),
            ("Outcome", 12, |own| text(own.trip.outcome.name())),
            ("Scheduled", 26, |own| {
                Cell::Text(own.trip.scheduled.as_deref())
            }),
            ("Actual", 26, |own| Cell::Text(own.trip.actual.as_deref())),
            ("Delay, s", 10, |own| {
                Cell::Number(own.trip.delay_s.map(|delay_s| delay_s as f64))
            }),
            ("Count", 8, |own| number(own.trip.count)),
            ("Amount", 13, |own| {
                Cell::Money(own.trip.amount.as_deref().filter(|_| !own.is_held))
            }),
            ("Excepted", 11, |own| yes_or_no(own.trip.excepted)),
            ("Source", 20, |own| Cell::Text(own.trip.source.as_deref())),
            ("Line", 9, |own| {
                Cell::Number(own.trip.source_line.map(|line| line as f64))
            }),
            ("Held", 13, |own| {
                Cell::Money(own.trip.amount.as_deref().filter(|_| own.is_held))
            }),
            ("Party", 14, |own| text(own.party)),
            (CLAIM_HEADING, 50, |_| Cell::Text(None)),
        ],
    )?;
    sheets.add(
        "Terms and notes",
        &notes(page),
        &[
            ("About", 22, |note| text(&note.0)),
            ("Text", 100, |note| text(&note.1)),
        ],
    )?;
    sheets.book.save_to_buffer()
}

/// Each is a subject and a sentence.
fn notes(page: &PartyPage) -> Vec<(String, String)> {
    let mut notes = vec![("Summary".to_owned(), page.summary.clone())];
    let mut add = |about: &str, text: String| notes.push((about.into(), text));
    for own in &page.references {
        let parts = [
            own.issuer
                .as_ref()
                .map(|issuer| format!(", issued by {issuer}")),
            own.dispute_by.map(|day| format!(". Dispute it by {day}")),
            own.dispute_contact
                .as_ref()
                .map(|contact| format!(". Send disputes to {contact}")),
        ];
        add(
            "Statement",
            format!(
                "No. {}{}.",
                own.number,
                String::from_iter(parts.into_iter().flatten())
            ),
        );
    }
    for own in &page.settlement.clauses {
        let about = own
            .clause
            .as_ref()
            .map_or("All clauses".into(), |clause| format!("Clause {clause}"));
        add(&about, format!("{} ({})", own.terms, own.contract));
    }
    add(
        "Rounding",
        format!("{} A bonus is negative.", page.settlement.rounding),
    );
    for exception in &page.exceptions {
        add(
            &format!(
                "Exception {}{}",
                exception.exception_id,
                dates_of(&exception.limits)
            ),
            match exception.status.as_deref().unwrap_or("approved") {
                "claimed" => format!("{}; claimed, and not yet decided", exception.reason),
                status => format!("{}; {status} by {}", exception.reason, exception.approver),
            },
        );
    }
    page.doubts.iter().for_each(|doubt| {
        add(
            "Doubt",
            format!("{}: {}", doubt.route_id, doubt.explanation),
        )
    });
    page.caveats
        .iter()
        .for_each(|caveat| add("Note", caveat.clone()));
    page.attribution
        .iter()
        .for_each(|attribution| add("Data", attribution.clone()));
    for line in &page.settlement.ledger {
        add(
            &format!("Ledger, {}", line.date),
            format!("{} {}: {}", line.kind, line.amount, line.reason),
        );
    }
    add(
        "To dispute a trip",
        format!(
            "Write why under \"{CLAIM_HEADING}\" on the sheet Trips, and send this workbook back."
        ),
    );
    add("Seal", page.seal.clone());
    page.signed_by
        .iter()
        .for_each(|signer| add("Signed by", signer.to_string()));
    add("To check", page.command.clone());
    notes
}

fn dates_of(limits: &Limits) -> String {
    let ends = [("from", &limits.from), ("to", &limits.to)];
    ends.iter()
        .filter_map(|(word, day)| Some(format!(" {word} {}", day.as_ref()?)))
        .collect()
}

struct Sheets<'a> {
    book: Workbook,
    money: Format,
    page: &'a PartyPage,
}

impl Sheets<'_> {
    /// Under a title, so that no sheet of a what-if can pass for the statement.
    fn add<'a, T: 'a>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = &'a T>,
        columns: &[Column<T>],
    ) -> Result<(), XlsxError> {
        const HEADINGS_ROW: u32 = 1;
        let bold = Format::new().set_bold();
        let wrapped = Format::new().set_text_wrap();
        let sheet: &mut Worksheet = self.book.add_worksheet().set_name(name)?;
        let what = if self.page.is_what_if {
            "What-if under a draft contract, not the statement,"
        } else {
            "Statement"
        };
        sheet.write_string_with_format(
            0,
            0,
            shown(&format!("{what} for {}", self.page.party)),
            &bold,
        )?;
        for (place, (heading, width, _)) in (0..).zip(columns) {
            sheet
                .set_column_width(place, *width)?
                .write_string_with_format(HEADINGS_ROW, place, *heading, &bold)?;
        }
        sheet
            .set_freeze_panes(HEADINGS_ROW + 1, 0)?
            .set_landscape()
            .set_print_fit_to_pages(1, 0);
        for (row, item) in (HEADINGS_ROW + 1..).zip(items) {
            for (place, (_, _, cell)) in (0..).zip(columns) {
                match cell(item) {
                    Cell::Text(Some(text)) => {
                        sheet.write_string_with_format(row, place, shown(text), &wrapped)?
                    }
                    Cell::Number(Some(number)) => sheet.write_number(row, place, number)?,
                    Cell::Money(Some(amount)) => sheet.write_number_with_format(
                        row,
                        place,
                        amount.parse().unwrap_or(f64::NAN),
                        &self.money,
                    )?,
                    _ => continue,
                };
            }
        }
        Ok(())
    }
}

fn shown(text: &str) -> String {
    inert(&clip_to(text, MAX_CELL_CHARS))
}
