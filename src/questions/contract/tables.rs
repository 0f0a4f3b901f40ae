//! The tables of `get_statement` in the terminal.

use crate::answer::declaration::Show;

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

pub const TABLES: &[Show] = &[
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
];
