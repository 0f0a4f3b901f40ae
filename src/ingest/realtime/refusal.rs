//! Why an archive cannot be sealed, and what to do about it.

use super::account::Account;
use crate::model::archive::{Fate, Item};
use crate::model::words::{count, list, number, quoted};

const MISFITS: &[Fate] = &[
    Fate::UnknownTrip,
    Fate::UnknownBlock,
    Fate::NotThatDay,
    Fate::FarFromSchedule,
    Fate::UnknownStops,
];

/// Why the archive and the timetable are not of one service: under half of the reports that name a trip fit it.
pub fn misfitting(
    account: &Account,
    covered: &str,
    is_accepted: bool,
    is_empty: bool,
) -> Option<String> {
    use Fate::*;
    let misfits = account.reports(MISFITS);
    let fits = account.reports(&[
        Used,
        Repeated,
        ForecastOnly,
        TimetableOnly,
        UncertainPast,
        NoStopTimes,
        Withdrawn,
        Outranked,
        Jumped,
        Stalled,
        OffRoute,
        NotUnderWay,
    ]);
    let off_route = account.count(Item::Ping, OffRoute);
    if is_accepted && !is_empty {
        return None;
    }
    let otherwise = if is_empty {
        ""
    } else {
        " If the timetable is meant to cover only a part, pass --accept-faults."
    };
    if misfits > fits {
        let example = MISFITS
            .iter()
            .map(|&fate| account.example(fate))
            .find(|id| !id.is_empty());
        let example = example.map(|id| format!(" One trip that does not is {}.", quoted(id)));
        let zone = match 2 * account.reports(&[FarFromSchedule]) > misfits {
            true => {
                " If the pings' times name no zone and are not local, pass --timezone, such as UTC."
            }
            false => "",
        };
        return Some(format!(
            "only {}% of the reports that name a trip ({} of {}) fit the timetable, which covers {covered}. The rest are {}.{}{zone} \
             Give --gtfs the feed that was in force when the archive was recorded.{otherwise}",
            100 * fits / (fits + misfits),
            number(fits),
            number(fits + misfits),
            commonest(account, MISFITS),
            example.unwrap_or_default(),
        ));
    }
    (10 * off_route > 9 * fits).then(|| {
        format!(
            "only {}% of the pings of timetabled trips ({} of {}) lie on those trips' paths. Check that latitude and longitude are not \
             swapped, and that this is the operator's own feed.{otherwise}",
            100 * (fits - off_route) / fits,
            number(fits - off_route),
            number(fits)
        )
    })
}

fn commonest(account: &Account, among: &[Fate]) -> String {
    let mut found: Vec<_> = account
        .fates()
        .filter(|(_, fate, _)| among.contains(fate))
        .collect();
    found.sort_by_key(|found| std::cmp::Reverse(found.2));
    list(
        found.iter().map(|(item, fate, items)| {
            format!("{} set aside as {fate}", count(*items, item.noun()))
        }),
        4,
    )
}

pub fn nothing_seen(account: &Account, is_witness: bool) -> String {
    let worst = account
        .fates()
        .filter(|found| found.1 != Fate::Used)
        .max_by_key(|found| {
            (
                found.0 != Item::Snapshot,
                found.1 != Fate::Repeated,
                found.2,
            )
        });
    match worst {
        Some((_, fate, _)) => format!(
            "it shows no timetabled trip, with {}. {} {}",
            commonest(account, &Fate::ALL[1..]),
            fate.explanation(),
            remedy(fate, is_witness)
        ),
        None => format!(
            "it holds no trip update and no ping. {}",
            remedy(Fate::NoBuses, is_witness)
        ),
    }
}

pub fn remedy(fate: Fate, is_witness: bool) -> &'static str {
    use Fate::*;
    match fate {
        Used | Repeated | Outranked => "",
        Unreadable | NoBuses => {
            "Give --realtime snapshots of TripUpdates or VehiclePositions, in protocol buffers or JSON, or a table of them whose name ends in .csv."
        }
        Differential => "Ask the feed for its full dataset.",
        NoTime => {
            "For a table, check --date-order, or give a pattern under [pings] in a --profile."
        }
        NoPosition => "Check that latitude and longitude are in degrees.",
        NoTrip if is_witness => {
            "The export must name each trip's vehicle or device as the pings do."
        }
        NoTrip => {
            "Reports need a trip, a route and a start time, or a block: name those columns under [pings] in a --profile. Or add an export that says which bus ran which trip."
        }
        SeveralTrips => "The reports need a trip id or a direction too.",
        UnknownTrip | UnknownBlock | NotThatDay | UnknownStops => {
            "Give --gtfs the feed that was in force when the archive was recorded."
        }
        NoStartTime => {
            "The reports need a start time: for a table, name start_time under [pings] in a --profile."
        }
        AddedTrip => {
            "If a TIDES table has the timetable's ids in trip_id_performed alone, name that as trip_id under [pings] in a --profile."
        }
        ForecastOnly => "Record the feed every 30 seconds while the buses run.",
        TimetableOnly | UncertainPast | NoStopTimes | Withdrawn => {
            "Record the feed's VehiclePositions too."
        }
        FarFromSchedule => {
            "If the times name no zone and are not local, pass --timezone, such as UTC."
        }
        OffRoute => {
            "Check that latitude and longitude are not swapped, and that this is the operator's own feed."
        }
        Jumped | Stalled | NotUnderWay => {
            "Timing a stop takes a ping on each side of it, at most 2 minutes apart."
        }
    }
}
