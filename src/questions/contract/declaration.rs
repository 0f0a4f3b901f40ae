//! The arguments of `get_statement`, and its tables in the terminal.

use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::declaration::{Declaration, Show};
use crate::model::capability::CONTRACT;
use crate::questions::scope::selection::{DATE_RANGE, WITHOUT};

const LINE_COLUMNS: &[(&str, &str)] = &[
    ("Party", "party"),
    ("Period", "period"),
    ("Clause", "clause"),
    ("Amount", "amount"),
    ("Why", "explanation"),
];
const TRIP_COLUMNS: &[(&str, &str)] = &[
    ("Clause", "clause"),
    ("Date", "service_date"),
    ("Trip", "trip_id"),
    ("Route", "route_id"),
    ("Vehicle", "vehicle_plate"),
    ("Outcome", "outcome"),
    ("Delay, min", "delay_min"),
    ("Amount", "amount"),
    ("Excepted", "excepted"),
    ("Line", "source_line"),
];

pub const TOOL: Declaration = Declaration {
    name: "get_statement",
    command: "statement",
    title: "What to pay each party under the contract",
    description: "Gives each party's statement for each period under the sealed contract: what is payable, the deduction \
        with a line for each clause, and what is held back, not charged, for unmeasured or contested trips. Amounts are \
        decimal strings, and a bonus is negative. Periods are always whole. With party and clause, it pages the trips \
        behind a line. Never work out an amount from other tools.",
    example: "--party Alpha --date-range 2026-07 --output alpha.html",
    arguments: || {
        vec![
            Argument::new(
                "party",
                "party",
                Kind::Text,
                "One party to the contract, such as an owner. Default: each of them.",
            )
            .positional(),
            DATE_RANGE,
            Argument::new(
                "clause",
                "clause",
                Kind::Text,
                "List the party's trips behind this clause, such as 4.1; or behind all; or those held.",
            ),
            Argument::new(
                "contract",
                "draft",
                Kind::Document,
                "A draft contract in TOML, to try in place of the sealed one. The answer is then marked as a what-if.",
            ),
            WITHOUT,
            Argument::new(
                "by",
                "by",
                Kind::Choice(&["route", "vehicle"]),
                "Split the party's amounts by route or by bus.",
            ),
            LIMIT,
            CURSOR,
        ]
    },
    needs: &[CONTRACT],
    shows: &[
        Show::List {
            title: "Statements",
            path: "statements",
            columns: &[
                ("Party", "party"),
                ("Period", "period"),
                ("Payable", "payable"),
                ("Deduction", "deduction"),
                ("Held", "held"),
                ("Disputed", "disputed"),
                ("Paid", "paid"),
                ("Due", "due"),
                ("Official", "official_deduction"),
                ("After exceptions", "deduction_after_exceptions"),
                ("Capped", "capped"),
                ("Trips", "trip_count"),
                ("Flagged", "flagged_count"),
            ],
        },
        Show::List {
            title: "Earnings",
            path: "statements/earnings",
            columns: LINE_COLUMNS,
        },
        Show::List {
            title: "Lines",
            path: "statements/lines",
            columns: LINE_COLUMNS,
        },
        Show::List {
            title: "Trips",
            path: "trips",
            columns: TRIP_COLUMNS,
        },
        Show::List {
            title: "Split",
            path: "split",
            columns: &[
                ("Route or bus", "key"),
                ("Trips", "trip_count"),
                ("Earned", "earned"),
                ("Charged", "charged"),
                ("After exceptions", "charged_after_exceptions"),
                ("Against targets", "against_target_count"),
            ],
        },
        Show::List {
            title: "Ledger",
            path: "ledger",
            columns: &[
                ("Party", "party"),
                ("Date", "date"),
                ("Kind", "kind"),
                ("Amount", "amount"),
                ("Reason", "reason"),
            ],
        },
        Show::List {
            title: "Held trips",
            path: "held_trips",
            columns: TRIP_COLUMNS,
        },
    ],
};
