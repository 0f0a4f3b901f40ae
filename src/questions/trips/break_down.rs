//! The same figures for each group of trips, by one key or two.

use std::collections::BTreeMap;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amounts::{self, Amounts, Summed};
use super::group_order::{self, Ordered};
use super::histogram::{self, Histogram};
use super::league::{self, AgainstPeers};
use super::rank_order::Order;
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::misuse;
use crate::model::capability::TRIPS;
use crate::model::kept::{DELAY_REASON, standard_name};
use crate::model::words::number;
use crate::questions::figures::disclose::{Summary, judge};
use crate::questions::figures::measures::{Figures, Grouped, Keys, Riders};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{self, DEPARTURE, Dimension};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::{Grouping, Term};

/// In place of a dimension, it asks for the histogram.
pub const DELAY: &str = "delay";

/// Any order but the late share needs every group measured, which for so many takes a few seconds.
const MOST_RANKED: usize = 50_000;

const TOOL: Declaration = Declaration {
    name: "break_down",
    command: "breakdown",
    title: "When, where and under whom was it late?",
    description: "Gives get_route_performance's figures for each group of trips, on one route or the network. By a kept \
        column (operator, depot, driver) it is a league table, with the late trips expected from each one's routes and hours, \
        and whether the difference could be chance. by=delay gives the histogram.",
    example: "day 12",
    arguments: BreakDown::arguments,
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "groups",
            columns: &[
                ("Group", "key"),
                ("And", "key_2"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Official %", "official/late_pct"),
                ("Adjusted %", "adjusted/late_pct"),
                ("Expected late", "expected_late_count"),
                ("Against that", "against_expected"),
                ("Scheduled", "sum/scheduled"),
                ("Operated", "sum/operated"),
                ("Lost", "sum/lost"),
                ("Cancelled", "cancelled_count"),
                ("Median", "median_delay_min"),
                ("9 in 10", "p90_delay_min"),
                ("Verdict", "verdict"),
                ("Excluded", "flagged_or_excluded_count"),
                ("Near", "near_miss_count"),
                ("Left early", "early_departure_count"),
                ("Late seats", "seats_on_late_trips"),
                ("Load %", "load_pct"),
            ],
        },
        Show::List {
            title: "",
            path: "histogram",
            columns: &[
                ("From, min", "from_min"),
                ("Under, min", "to_min"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Breakdown {
    pub by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then_by: Option<String>,
    route_id: Option<String>,
    overall: Group,
    pub group_count: usize,
    /// In time order or by id, unless worst_first. Empty for by=delay.
    pub groups: Vec<Group>,
    #[serde(flatten)]
    pub delays: Option<Histogram>,
}

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// Null for rows that lack what they are grouped by.
    pub key: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    riders: Riders,
    /// The second key, with then_by.
    #[serde(skip_serializing_if = "Option::is_none")]
    key_2: Option<Option<String>>,
    /// For a kept column.
    #[serde(flatten)]
    peers: Option<AgainstPeers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sum: Option<Amounts>,
}

impl Group {
    fn new(key: Option<String>, figures: Figures) -> Self {
        Self {
            key,
            riders: figures.riders,
            key_2: None,
            peers: None,
            sum: None,
            figures,
        }
    }

    pub fn second_key(&self) -> Option<&str> {
        self.key_2.as_ref()?.as_deref()
    }
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct BreakDown {
        pub by: String = Argument::text(
            "day, week, month, weekday, hour, time_of_day, departure, route, vehicle, device, load, delay, or a kept \
             column."
        ).positional(),
        ..with_filters(&[ROUTE, DATE_RANGE, THRESHOLD], &[]),
        pub then_by: Option<String> = Argument::text("A second key, as in route by month."),
        pub sum: Option<String> = Argument::text("A kept number, such as km, to sum as scheduled, operated and lost."),
        #[serde(default)]
        pub worst_first: bool = Argument::switch("By late share, with groups of too few trips last."),
        // Firm evidence needs each group's days.
        pub order_by: Option<Order> = Argument::choice(&Order::NAMES[..5], "Worst first by this, as in rank_routes."),
        ..[LIMIT, CURSOR],
    } with {
        /// As a document does, where nobody asked which group was worst.
        #[serde(skip)]
        pub opens_with_total: bool,
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl BreakDown {
    pub fn by(by: &str, selection: &Selection) -> Self {
        Self {
            by: by.into(),
            opens_with_total: true,
            selection: selection.clone(),
            ..Self::default()
        }
    }

    /// None for the histogram.
    fn keys<'a>(&self, cx: &Context<'a>) -> Outcome<Vec<Dimension<'a>>> {
        if self.by.eq_ignore_ascii_case(DELAY) {
            if self.then_by.is_some() || self.sum.is_some() {
                misuse!(
                    "the histogram takes no then_by or sum. Drop it, or break down by something else."
                );
            }
            return Ok(Vec::new());
        }
        let by = Dimension::named(cx, "by", &[DELAY], &self.by)?;
        let then_by = self
            .then_by
            .as_ref()
            .map(|name| Dimension::named(cx, "then_by", &[], name))
            .transpose()?;
        // Two routes that leave at 08:05 are two departures.
        let each_route = (by.name == DEPARTURE.name && self.selection.route_id.is_none())
            .then_some(dimension::ROUTE);
        let keys: Vec<Dimension> = std::iter::once(by).chain(then_by.or(each_route)).collect();
        for key in &keys {
            key.check(cx, "Break it down by day, weekday, hour or delay.")?;
        }
        Ok(keys)
    }
}

impl Question for BreakDown {
    const TOOL: Declaration = TOOL;
    type Body = Breakdown;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Breakdown>> {
        let keys = self.keys(cx)?;
        if let Some(lacking) = self
            .order_by
            .and_then(Order::needs)
            .filter(|&need| !cx.data.capabilities.has(need))
        {
            return Err(Refusal::new(lacking.without, "Ask for another order.").into());
        }
        let terms: Vec<Term> = keys.iter().map(Dimension::term).collect();
        let scope = Scope::choose(cx, &self.selection)?;
        let ([tally], disclosures) = judge(cx, &scope, [Grouping::measured(terms.clone())])?;
        let mut remarks = Remarks::default();
        let ordered = (!keys.is_empty()).then(|| Ordered::of(cx, &tally, &keys));
        let mut ordered = ordered.transpose()?;
        let page = ordered
            .as_mut()
            .map(|ordered| ordered.page(cx, self.worst_first));
        let first_page = page.unwrap_or_default();
        let group_count = ordered.as_ref().map_or(0, Ordered::count);
        if self.order_by.is_some() && group_count > MOST_RANKED {
            let [groups, most] = [group_count, MOST_RANKED].map(|groups| number(groups as u64));
            let reason =
                format!("That makes {groups} groups, and order_by measures at most {most}.");
            return Err(scope.refusal(reason, "Ask with worst_first, which orders any number by late share, or about fewer dates."));
        }
        // Only the groups that are shown are measured.
        let wanted =
            (first_page.len() < group_count && self.order_by.is_none()).then_some(&first_page[..]);
        // A reason is given because a trip was late, so no count of late trips can be expected of one.
        let has_peers = |by: &&Dimension<'_>| {
            keys.len() == 1 && by.kept.is_some() && standard_name(by.name) != Some(DELAY_REASON)
        };
        let league = keys.first().filter(has_peers);
        let measure = |cx: &Context<'_>| {
            let figures =
                tally
                    .wanting(wanted)
                    .figures(cx, &disclosures, ["overall", "groups.*"])?;
            Ok((
                figures,
                league.map(|by| league::judge(cx, &scope, by)).transpose()?,
            ))
        };
        let ((Grouped { total, groups }, standings), mut expected) = match league {
            Some(by) => {
                let on_page =
                    wanted.map(|page| Vec::from_iter(page.iter().map(|[key, _]| [key.clone()])));
                let expect =
                    |cx: &Context<'_>| league::expected(cx, &scope, by, on_page.as_deref());
                cx.both(scope.row_count(), measure, expect)?
            }
            None => (measure(cx)?, Default::default()),
        };
        let summed = self
            .sum
            .as_ref()
            .map(|name| amounts::sum(cx, &scope, name, &terms, wanted))
            .transpose()?;

        let ranked = self.order_by.filter(|_| ordered.is_some());
        let (page, lead) = match (ranked, &ordered) {
            (Some(order), _) => group_order::ranked(cx, order, &groups),
            (None, Some(ordered)) => {
                let worst = ordered.worst_in_words(cx.policy.min_trips, self.worst_first);
                (first_page.clone(), worst.unwrap_or_default())
            }
            (None, None) => (Vec::new(), histogram::spread_in_words(&total)),
        };
        let mut rest = String::new();
        let opens_with_total = self.opens_with_total || lead.is_empty() && summed.is_none();
        match opens_with_total {
            true => remarks.extend(total.exclusions(&scope)),
            false => remarks.extend(total.caveats(&scope)),
        }
        let mut delays = None;
        let mut peers = BTreeMap::new();
        if let Some(ordered) = &ordered {
            ordered.add_caveats(cx.policy.min_trips, &mut remarks);
            remarks.is_page_of("groups", group_count);
            if let Some((by, standings)) = league.zip(standings) {
                let judged = ordered.judged(&standings);
                let named = league::named(&judged).into_iter();
                let beyond = named.filter(|key| !expected.contains_key(*key));
                let beyond = Vec::from_iter(beyond.map(|key| [Some(key.into())]));
                if !beyond.is_empty() {
                    expected.extend(league::expected(cx, &scope, by, Some(&beyond))?);
                }
                rest += &league::in_words(&judged, &expected);
                peers.extend(
                    expected
                        .into_iter()
                        .filter_map(|(key, expected_late_count)| {
                            let own = AgainstPeers {
                                expected_late_count,
                                against_expected: *standings.get(&key)?,
                            };
                            Some((key, own))
                        }),
                );
            }
        } else {
            let (histogram, sentence) =
                histogram::of(cx, &Tally::new(&scope, histogram::by_delay()))?;
            rest += &sentence;
            delays = Some(histogram);
        }
        let mut figures = HashMap::from_iter(groups);
        let group = |own: Keys| {
            let figures = figures.remove(&own)?;
            let sum = summed
                .as_ref()
                .map(|summed| summed.groups.get(&own).copied().unwrap_or_default());
            let [key, key_2] = own;
            Some(Group {
                key_2: (keys.len() > 1).then_some(key_2),
                peers: key.as_ref().and_then(|key| peers.get(key)).copied(),
                sum,
                ..Group::new(key, figures)
            })
        };
        let groups = page.into_iter().filter_map(group).collect();
        let sums = summed.as_ref().map(Summed::in_words).unwrap_or_default();
        let summary = if opens_with_total {
            let mut overall = total.summary(&scope, &cx.policy);
            overall.rest += &format!("{lead}{rest}{sums}");
            overall
        } else {
            Summary {
                lead: format!("{sums}{lead}").trim_start().into(),
                rest: format!("{rest} {}", total.sentences(&scope, &cx.policy)),
            }
        };
        let breakdown = Breakdown {
            by: keys.first().map_or(DELAY, |by| by.name).into(),
            then_by: keys.get(1).map(|by| by.name.into()),
            route_id: scope.route.map(|route| route.id.to_string()),
            overall: Group {
                sum: summed.map(|summed| summed.total),
                ..Group::new(Some("all".into()), total)
            },
            group_count,
            groups,
            delays,
        };
        Ok(disclosures.reply(cx, remarks, summary, breakdown)?)
    }
}
