//! The four kinds of clause.

use super::limits;
use super::sums::{Sums, by_party, percentage};
use crate::model::contract::clause::{
    Aim, Band, Breach, ByParty, Clause, ClauseKind, ENDLESS_S, Rate, Subject, Target, Unmeasured,
};
use crate::model::contract::fields::{Field, Fields, Read};
use crate::model::contract::money::{Caps, PCT_DECIMALS, WHOLE_PPM, exactly};
use crate::model::words::quoted;

const EVENTS: [Subject; 6] = [
    Subject::LateArrival,
    Subject::LateDeparture,
    Subject::EarlyDeparture,
    Subject::Cancelled,
    Subject::Unmeasured,
    Subject::Absent,
];
const MEASURES: [Subject; 6] = [
    Subject::Arrival,
    Subject::Departure,
    Subject::Operated,
    Subject::Stops,
    Subject::ExcessWait,
    Subject::KmOperated,
];
const UNITS: [Subject; 3] = [Subject::Km, Subject::Trip, Subject::BusDay];
const MAX_BANDS: usize = 50;

/// `unmeasured` is the contract's, which a clause follows unless it has its own.
pub fn read(
    kind: ClauseKind,
    mut fields: Fields<'_>,
    sums: Sums,
    unmeasured: Unmeasured,
) -> Read<Clause> {
    let id = fields.required("clause", "\"4.1\"")?.words()?;
    fields.called = format!("clause {}", quoted(&id));
    let fields = &fields;
    let subject = match kind {
        ClauseKind::TripCharge => fields
            .required("event", "\"late_arrival\"")?
            .choice(&EVENTS)?,
        ClauseKind::BusDayCharge => Subject::BusDay,
        ClauseKind::Target => fields
            .required("measure", "\"arrival\"")?
            .choice(&MEASURES)?,
        ClauseKind::Rate => fields.required("per", "\"km\"")?.choice(&UNITS)?,
    };
    let mut clause = Clause {
        id,
        line: fields.line,
        kind,
        subject,
        limits: limits::read(fields)?,
        bands: Vec::new(),
        grace_ppm: None,
        timepoints_only: subject.is_of_visits()
            && fields.optional("timepoints_only", Field::switch)? == Some(true),
        target: None,
        buses: ByParty::default(),
        rate: None,
        caps: match kind {
            ClauseKind::Rate => Caps::default(),
            _ => sums.caps(fields, kind == ClauseKind::Target)?,
        },
        unmeasured: treatment(fields)?.unwrap_or(unmeasured),
        holds_absent: true,
        implies_cancelled: false,
    };
    let flat = |breach| {
        Ok(vec![plain(
            breach,
            sums.rate(fields.required("amount", "1500")?)?,
        )])
    };
    clause.bands = match subject {
        Subject::LateArrival | Subject::LateDeparture => charged_bands(fields, Breach::Late, sums)?,
        Subject::EarlyDeparture => charged_bands(fields, Breach::Early, sums)?,
        Subject::Cancelled => flat(Breach::Cancelled)?,
        Subject::Unmeasured => flat(Breach::Unmeasured)?,
        Subject::Absent => flat(Breach::Absent)?,
        Subject::BusDay if kind == ClauseKind::BusDayCharge => {
            let count = |field: Field<'_>| field.number(0, 0..=100_000, "a whole number of buses");
            clause.buses = for_each_or_by_party(fields, "buses", count)?;
            flat(Breach::BusDay)?
        }
        Subject::Km | Subject::Trip | Subject::BusDay => {
            clause.rate = Some(rate(fields, sums)?);
            clause.implies_cancelled = true;
            vec![plain(Breach::Cancelled, 0)]
        }
        Subject::KmOperated => {
            clause.target = Some(target(share(fields)?, fields, sums)?);
            treatments(fields, &mut clause)?
        }
        Subject::ExcessWait => {
            clause.target = Some(target(wait(fields)?, fields, sums)?);
            treatments(fields, &mut clause)?
        }
        Subject::Arrival | Subject::Departure | Subject::Operated | Subject::Stops => {
            clause.target = Some(target(share(fields)?, fields, sums)?);
            if matches!(subject, Subject::Arrival | Subject::Departure) {
                clause.grace_ppm = fields.optional("grace_pct_of_run", percentage)?;
            }
            [window(fields, &clause)?, treatments(fields, &mut clause)?].concat()
        }
    };
    fields.finish()?;
    if clause
        .target
        .is_some_and(|target| target.penalty.or(target.bonus).is_none())
    {
        return fields.missing("penalty_pct_per_step", "1");
    }
    if clause.bands.is_empty() && subject != Subject::ExcessWait {
        return fields
            .fault("has nothing that counts against it. Set cancelled or absent to \"against\".");
    }
    Ok(clause)
}

fn plain(breach: Breach, amount_minor: i64) -> Band {
    Band {
        breach,
        delays_s: None,
        amount_minor,
    }
}

/// From `first_s` to `last_s` late, or early.
fn timed(breach: Breach, first_s: i64, last_s: i64, amount_minor: i64) -> Band {
    let delays_s = if breach == Breach::Early {
        -last_s..=-first_s
    } else {
        first_s..=last_s
    };
    Band {
        breach,
        delays_s: Some(delays_s),
        amount_minor,
    }
}

fn seconds(field: Field<'_>) -> Read<i64> {
    field.parsed(
        "minutes from 0 to 1440 that make whole seconds, such as 10 or 2.5",
        |text| {
            let hundredths = exactly(text, 2)
                .filter(|&hundredths| hundredths <= 144_000 && hundredths % 5 == 0)?;
            Some(hundredths * 60 / 100)
        },
    )
}

/// The first second that counts: `from_min` includes its own minute, and `over_min` starts a second later.
fn edge(fields: &Fields<'_>, prefix: &str) -> Read<Option<i64>> {
    let read = |(field, is_over): (Field<'_>, bool)| match seconds(field)? + i64::from(is_over) {
        0 => field.fault(format!(
            "of 0 would count a trip that is exactly on time. Use {prefix}over_min = 0."
        )),
        first_s => Ok(first_s),
    };
    fields
        .either(&format!("{prefix}from_min"), &format!("{prefix}over_min"))?
        .map(read)
        .transpose()
}

/// Each runs to its own `to_min`, or else to the start of the next.
fn charged_bands(clause: &Fields<'_>, breach: Breach, sums: Sums) -> Read<Vec<Band>> {
    const FORM: &str = "[{ from_min = 10, amount = 200 }, { from_min = 20, amount = 500 }]";
    struct Given<'a> {
        fields: Fields<'a>,
        first_s: i64,
        until_s: Option<i64>,
        amount_minor: i64,
    }
    let list = clause.required("bands", FORM)?;
    let mut given = Vec::new();
    for item in list.items() {
        let fields = item.table(
            &format!("a band of {}", clause.called),
            &format!("a list such as {FORM}"),
        )?;
        let first_s = edge(&fields, "")?.map_or_else(|| fields.missing("from_min", "10"), Ok)?;
        let until_s = fields.optional("to_min", |field| match seconds(field)? {
            until_s if until_s <= first_s => field.fault("must be after the start of its band."),
            until_s => Ok(until_s),
        })?;
        let amount_minor = sums.rate(fields.required("amount", "200")?)?;
        fields.finish()?;
        given.push(Given {
            fields,
            first_s,
            until_s,
            amount_minor,
        });
    }
    if !(1..=MAX_BANDS).contains(&given.len()) {
        return list.fault(format!(
            "takes from 1 to {MAX_BANDS} bands, such as {FORM}."
        ));
    }
    let mut bands = Vec::new();
    for (place, band) in given.iter().enumerate() {
        let next = given.get(place + 1);
        if let Some(next) =
            next.filter(|next| next.first_s < band.until_s.unwrap_or(band.first_s + 1))
        {
            return next.fields.fault("overlaps the one before it. List the bands in rising order, each starting where the last one ends or later.");
        }
        let next_s = next.map_or(ENDLESS_S + 1, |next| next.first_s);
        // "To 20, and then over 20" leaves no gap at 20 itself.
        let until_s = band
            .until_s
            .filter(|until_s| until_s + 1 != next_s)
            .unwrap_or(next_s);
        bands.push(timed(breach, band.first_s, until_s - 1, band.amount_minor));
    }
    Ok(bands)
}

pub fn treatment(fields: &Fields<'_>) -> Read<Option<Unmeasured>> {
    fields.optional("unmeasured", |field| field.choice(Unmeasured::ALL))
}

/// One number, or a table of parties.
fn for_each_or_by_party(
    fields: &Fields<'_>,
    key: &str,
    read: impl Fn(Field<'_>) -> Read<i64>,
) -> Read<ByParty> {
    let mut numbers = ByParty::default();
    match fields.get(key) {
        Some(field) if field.is_table() => numbers.named = by_party(field, read)?,
        Some(field) => numbers.each = Some(read(field)?),
        None => {}
    }
    Ok(numbers)
}

fn rate(fields: &Fields<'_>, sums: Sums) -> Read<Rate> {
    let each = fields.optional("amount", |field| sums.rate(field))?;
    let named = fields.optional("amounts", |table| by_party(table, |field| sums.rate(field)))?;
    if each.is_none() && named.is_none() {
        return fields.missing("amount", "45.50");
    }
    let assured = for_each_or_by_party(fields, "assured", |field| {
        field.number(
            3,
            0..=1_000_000_000_000,
            "a number of units, with at most 3 decimals",
        )
    })?;
    let share = |key| {
        let ppm = fields.optional(key, |field| {
            match assured.each.is_some() || !assured.named.is_empty() {
                true => field.number(
                    PCT_DECIMALS,
                    0..=3 * WHOLE_PPM,
                    "a percentage of the rate, from 0 to 300",
                ),
                false => field
                    .fault("needs assured units to count from. Add a line such as: assured = 5000"),
            }
        })?;
        Ok(ppm.unwrap_or(WHOLE_PPM))
    };
    Ok(Rate {
        shortfall_ppm: share("shortfall_pct")?,
        excess_ppm: share("excess_pct")?,
        minor: ByParty {
            named: named.unwrap_or_default(),
            each,
        },
        assured,
    })
}

fn share(fields: &Fields<'_>) -> Read<Aim> {
    let ppm = percentage(fields.required("target_pct", "80")?)?;
    let bonus_from_ppm = fields.optional("bonus_from_pct", |field| match percentage(field)? {
        from_ppm if from_ppm < ppm => {
            field.fault("is below target_pct, so a party could earn both. Raise it.")
        }
        from_ppm => Ok(from_ppm),
    })?;
    let step = fields.required("step_pct", "1")?;
    Ok(Aim::Share {
        target_ppm: ppm,
        bonus_from_ppm: bonus_from_ppm.unwrap_or(ppm),
        step_ppm: step.number(
            PCT_DECIMALS,
            100..=WHOLE_PPM,
            "percentage points from 0.01 to 100",
        )?,
    })
}

fn wait(fields: &Fields<'_>) -> Read<Aim> {
    let target_s = seconds(fields.required("target_min", "1.2")?)?;
    let bonus_below_s = fields.optional("bonus_below_min", |field| match seconds(field)? {
        below_s if below_s > target_s => {
            field.fault("is above target_min, so a party could earn both. Lower it.")
        }
        below_s => Ok(below_s),
    })?;
    let step = fields.required("step_min", "0.1")?;
    match seconds(step)? {
        0 => step.fault("must be more than 0."),
        step_s => Ok(Aim::Wait {
            target_s,
            bonus_below_s: bonus_below_s.unwrap_or(target_s),
            step_s,
        }),
    }
}

fn target(aim: Aim, fields: &Fields<'_>, sums: Sums) -> Read<Target> {
    let min_trips = fields.optional("min_trips", |field| {
        field.number(0, 1..=1_000_000_000, "a whole number from 1")
    })?;
    Ok(Target {
        aim,
        part_steps: fields.optional("part_steps", Field::switch)? == Some(true),
        min_trips: min_trips.unwrap_or(1),
        penalty: sums.either(fields, "penalty_per_step", "penalty_pct_per_step")?,
        bonus: sums.either(fields, "bonus_per_step", "bonus_pct_per_step")?,
    })
}

/// The delays that miss a target.
fn window(fields: &Fields<'_>, clause: &Clause) -> Read<Vec<Band>> {
    let onwards =
        |breach, first_s: Option<i64>| first_s.map(|first_s| timed(breach, first_s, ENDLESS_S, 0));
    if clause.subject == Subject::Operated {
        return Ok(Vec::from_iter(onwards(
            Breach::Late,
            edge(fields, "not_run_")?,
        )));
    }
    let late_s = match clause.grace_ppm {
        Some(_) => Some(
            fields
                .optional("grace_max_min", seconds)?
                .map_or(ENDLESS_S, |most_s| most_s + 1),
        ),
        None => edge(fields, "late_")?,
    };
    let early_s = edge(fields, "early_")?;
    if late_s.or(early_s).is_none() {
        return fields.missing("late_from_min", "10");
    }
    Ok(onwards(Breach::Late, late_s)
        .into_iter()
        .chain(onwards(Breach::Early, early_s))
        .collect())
}

/// What else misses it. A cancelled trip does unless the clause sets it apart.
fn treatments(fields: &Fields<'_>, clause: &mut Clause) -> Read<Vec<Band>> {
    let subject = clause.subject;
    let is_against = |breach: Breach| {
        fields.optional(breach.name(), |field| {
            Ok(field.choice(&["against", "apart"])? == "against")
        })
    };
    // A cancelled bus leaves a gap, whatever the clause says.
    let cancelled = match subject {
        Subject::ExcessWait => Some(false),
        _ => is_against(Breach::Cancelled)?,
    };
    let absent = match subject.is_of_visits() {
        true => None,
        false => is_against(Breach::Absent)?,
    };
    clause.implies_cancelled =
        cancelled.is_none() && !matches!(subject, Subject::Operated | Subject::KmOperated);
    clause.holds_absent = absent != Some(false);
    let counted = [
        (Breach::Cancelled, cancelled != Some(false)),
        (Breach::Unmeasured, clause.unmeasured == Unmeasured::Against),
        (Breach::Absent, absent == Some(true)),
    ];
    let bands = counted.into_iter().filter(|(_, counts)| *counts);
    Ok(bands.map(|(breach, _)| plain(breach, 0)).collect())
}
