//! What does this ride cost?

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::fares::{self, DirectRide, Fare};
use super::shared::fares_v2::{self, beyond_support};
use super::shared::find_stop::{self, FROM, TO};
use super::shared::lines::{self, Hints};
use super::shared::places::Place;
use super::shared::routes::ROUTE;
use super::shared::versions;
use super::shared::when::{Asked, DATE, TIME, check_day};
use crate::answer::argument::{CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Object, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::{FARES, TIMETABLE};
use crate::model::rounding::scaled;
use crate::model::words::{count, list, quoted};
use crate::store::meta::Meta;
use crate::store::{row, sql};

const ASK_FOR_EACH_LEG: &str = "find_journey gives the legs; ask for each one's fare.";

const TOOL: Declaration = Declaration {
    name: "get_fare",
    command: "fare",
    title: "What a ride costs",
    description: "Gives the fares that the feed's rules allow for one ride between two stops, cheapest first: by Fares v2 \
                  where the feed has it, else by fare_rules.txt. With no stops, it lists the fares of a route, or all of \
                  them. It does not add up several tickets: for a journey with changes, ask for each leg.",
    example: "\"Central Depot\" \"Harbour Gate\"",
    arguments: GetFare::arguments,
    needs: &[TIMETABLE, FARES],
    shows: &[Show::List {
        title: "",
        path: "fares",
        columns: &[
            ("Fare", "fare_id"),
            ("Price", "price"),
            ("Currency", "currency"),
            ("Name", "fare_name"),
            ("Rider", "rider_category"),
            ("With", "fare_medium"),
            ("Pay", "payment"),
            ("Changes", "changes_allowed"),
            ("Lines", "lines"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct FareList {
    total: usize,
    /// No one trip makes the journey, so the fares are only those that could hold.
    needs_a_change: bool,
    fares: Vec<Fare>,
    /// 2 for Fares v2, else 1.
    fares_version: u8,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct GetFare {
        from_stop: Option<String> = FROM,
        to_stop: Option<String> = TO,
        route_id: Option<String> = ROUTE,
        date: Option<String> = DATE.meaning(
            "When the ride starts, for fares that depend on it: 2026-06-15, today, tomorrow, a weekday or now."
        ),
        time: Option<String> = TIME.meaning("A time on that date by the agency's clock, as 08:00."),
        ..[LIMIT, CURSOR],
    }
}

impl Question for GetFare {
    const TOOL: Declaration = TOOL;
    type Body = FareList;

    fn pinned(&self, meta: &Meta, now: i64) -> Result<Object> {
        self.asked()
            .map_or(Ok(Object::new()), |asked| asked.pinned(meta, now))
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<FareList>> {
        let mut remarks = Remarks::default();
        let from = find_stop::optional(cx, self.from_stop.as_deref(), None)?;
        let to = find_stop::optional(cx, self.to_stop.as_deref(), None)?;
        let calling = from.as_ref().map(|from| from.route_nos(cx)).transpose()?;
        let hints = Hints {
            modes: None,
            calling: calling.as_deref(),
        };
        let chosen = self
            .route_id
            .as_deref()
            .map(|text| lines::find(cx, text, hints))
            .transpose()?;
        let route_nos = chosen
            .as_ref()
            .map(|chosen| chosen.line.route_nos.as_slice());
        let mut subject = chosen
            .as_ref()
            .map(|chosen| format!(" on line {}", chosen.line.spoken()))
            .unwrap_or_default();
        let files = FareFiles::read(cx)?;

        let mut needs_a_change = false;
        let mut fares = match (&from, &to) {
            (Some(from), Some(to)) => {
                subject += &format!(" from {} to {}", from.spoken(), to.spoken());
                let rides = fares::rides(cx, from, to, route_nos)?;
                needs_a_change = rides.is_empty();
                if needs_a_change && (route_nos.is_some() || from.stop.stop_no == to.stop.stop_no) {
                    return Err(
                        Refusal::new(format!("No trip runs{subject}."), ASK_FOR_EACH_LEG).into(),
                    );
                }
                if needs_a_change && files.has_v2 {
                    let reason = format!(
                        "No one trip runs{subject}. The feed's fares are in Fares v2, of which tripseal prices only a single ride."
                    );
                    return Err(Refusal::new(reason, ASK_FOR_EACH_LEG).into());
                }
                match files.has_v2 {
                    true => self.by_v2(cx, &mut remarks, &files, &rides)?,
                    false => by_v1(cx, &mut remarks, [from, to], &rides)?,
                }
            }
            (None, None) => {
                remarks.caveat("Which of these holds may depend on the stops; give from_stop and to_stop for one ride.");
                if files.has_v2 {
                    fares_v2::list(cx, route_nos)?
                } else {
                    list_v1(cx, route_nos)?
                }
            }
            _ => misuse!("get_fare needs both from_stop and to_stop, or neither."),
        };
        if files.has_v2 && !files.has_change_rules {
            fares
                .iter_mut()
                .for_each(|fare| fare.changes_allowed = Some(0));
        }
        fares.sort_by_cached_key(cheapest_first);
        let summary = summary(&subject, &fares, needs_a_change)?;
        if needs_a_change {
            remarks.caveat("These allow a change and fit both ends. Check their routes, zones and limits against the journey from find_journey, if it finds one.");
        }
        remarks.extend(files.caveats());
        remarks.extend(excluded_rows(cx));
        remarks.extend(versions::named(cx, None));
        let found = FareList {
            total: fares.len(),
            needs_a_change,
            fares: remarks.page_of(cx.page, "fares", fares),
            fares_version: if files.has_v2 { 2 } else { 1 },
        };
        Ok(remarks.reply(summary, found))
    }
}

impl GetFare {
    fn asked(&self) -> Option<Asked<'_>> {
        let asked = Asked {
            date: self.date.as_deref(),
            time: self.time.as_deref(),
        };
        asked.date.or(asked.time).map(|_| asked)
    }

    fn by_v2(
        &self,
        cx: &Context<'_>,
        remarks: &mut Remarks,
        files: &FareFiles,
        rides: &[DirectRide],
    ) -> Outcome<Vec<Fare>> {
        // The rule that is missing may be the one that wins.
        if let Some(line) = files.excluded_rule_line {
            return Err(beyond_support(&format!(
                "the rule on line {line} of fare_leg_rules.txt could not be read"
            )));
        }
        let moment = self
            .asked()
            .map(|asked| asked.moment(cx.meta))
            .transpose()?;
        moment.map_or(Ok(()), |moment| check_day(cx, remarks, moment.day))?;
        let instant = moment
            .filter(|moment| moment.time_s.is_some())
            .map(|moment| moment.instant(cx.meta.feed_clock()));
        fares_v2::price_rides(cx, remarks, rides, instant)
    }
}

/// Concessions come after the fares for any rider.
fn cheapest_first(fare: &Fare) -> impl Ord + use<> {
    let is_concession = fare
        .product
        .as_ref()
        .is_some_and(|product| !product.is_default_rider);
    (
        is_concession,
        fare.currency.clone(),
        scaled(&fare.price, 1e6),
    )
}

/// Refuses where there is no fare.
fn summary(subject: &str, fares: &[Fare], needs_a_change: bool) -> Outcome<String> {
    let named = list(fares.iter().map(spoken), 4);
    Ok(match fares {
        [] => {
            let reason = format!(
                "The feed has no single fare{subject}. That does not mean that it is free."
            );
            return Err(Refusal::new(
                reason,
                format!("Where the journey has changes, {ASK_FOR_EACH_LEG}"),
            )
            .into());
        }
        _ if needs_a_change => {
            format!(
                "No one trip runs{subject}, so the fare depends on the journey. What may cover one with changes: {named}."
            )
        }
        [_] => format!("The fare{subject} is {named}."),
        _ => format!(
            "The feed has {}{subject}: {named}.",
            count(fares.len() as u64, "fare")
        ),
    })
}

fn by_v1(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    ends: [&Place; 2],
    rides: &[DirectRide],
) -> Result<Vec<Fare>> {
    let mut all = fares::all(cx)?;
    let valid = match rides {
        [] => fares::with_a_change(cx, ends, &all)?,
        _ => fares::price_rides(cx, remarks, rides, &mut all)?,
    };
    Ok(valid
        .iter()
        .filter_map(|fare_no| all.remove(fare_no))
        .collect())
}

fn list_v1(cx: &Context<'_>, route_nos: Option<&[u32]>) -> Result<Vec<Fare>> {
    let mut all = fares::all(cx)?;
    if let Some(route_nos) = route_nos {
        let mut valid = BTreeSet::<u32>::new();
        for &route_no in route_nos {
            valid.extend(cx.rows(
                sql!("timetable/route_fares.sql"),
                &[(":route_no", route_no.into())],
                |row| row.get::<_, u32>(0),
            )?);
        }
        all.retain(|fare_no, _| valid.contains(fare_no));
    }
    Ok(all.into_values().collect())
}

/// `2.75 USD ("single", "Adult", "Card")`.
fn spoken(fare: &Fare) -> String {
    let terms = fare
        .product
        .iter()
        .flat_map(|product| [&product.rider_category, &product.fare_medium])
        .flatten();
    let names: Vec<String> = [&fare.fare_id]
        .into_iter()
        .chain(terms)
        .map(|name| quoted(name))
        .collect();
    format!("{} {} ({})", fare.price, fare.currency, names.join(", "))
}

/// A row of `fare_files.sql`.
#[derive(Deserialize)]
struct FareFiles {
    has_v2: bool,
    lacks_v2_tables: bool,
    has_change_rules: bool,
    lacks_change_counts: bool,
    excluded_rule_line: Option<u32>,
}

impl FareFiles {
    fn read(cx: &Context<'_>) -> Result<Self> {
        cx.row(sql!("timetable/fare_files.sql"), &[], row::read)
    }

    fn caveats(&self) -> impl Iterator<Item = &'static str> {
        [
            (
                self.lacks_v2_tables,
                "The feed also has Fares v2, which takes precedence, so these fares may be out of \
                 date. Seal the feed again to get it.",
            ),
            (
                self.has_v2 && self.has_change_rules,
                "This is the price of one ride. The feed's rules for changes are not imported; \
                 with one, the total may be less.",
            ),
            (
                !self.has_v2 && self.lacks_change_counts,
                "fare_attributes.txt lacks its transfers column, so how many changes a fare \
                 allows is not known.",
            ),
        ]
        .into_iter()
        .filter_map(|(holds, caveat)| holds.then_some(caveat))
    }
}
