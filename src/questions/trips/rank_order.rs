//! The orders in which routes can be ranked, and whether two of them can be told apart.

use std::cmp::Ordering;

use crate::model::capability::{CANCELLATIONS, Capability, DEPARTURES, SEATS};
use crate::model::named_enum;
use crate::model::policy::Policy;
use crate::model::rounding::{percent, percent_of_one};
use crate::model::stats::days::Days;
use crate::model::stats::{Independent, Interval, Share, compare_shares, newcombe, wilson};
use crate::model::words::{count, number};
use crate::questions::figures::measures::Figures;
use crate::store::routes::Route;

named_enum! {
    #[derive(Default)]
    Order {
        LateShare = "late_share",
        #[default]
        NotOnTime = "not_on_time",
        Cancellations = "cancellations",
        EarlyDepartures = "early_departures",
        RiderMinutes = "rider_minutes",
        FirmEvidence = "firm_evidence",
    }
}

/// A route, or in a league table any other group.
pub struct Scored<'a, T = Route> {
    pub route: &'a T,
    pub figures: Figures,
    /// Of its late share.
    pub interval: Option<Interval>,
    /// How many of its trips tell as much as one independent trip.
    worth: f64,
    /// The trips that count against it in the order asked for.
    pub share: Share,
}

impl<'a, T> Scored<'a, T> {
    pub fn new(
        route: &'a T,
        figures: Figures,
        days: Option<&Days>,
        order: Order,
        policy: &Policy,
    ) -> Self {
        let evidence = figures.evidence;
        let share = match order {
            Order::NotOnTime => policy.judged(evidence),
            Order::Cancellations => Share::new(
                evidence.cancelled,
                evidence.cancelled + evidence.clean + figures.basis.unmeasured_count,
            ),
            Order::EarlyDepartures => Share::new(
                figures.riders.early_departure_count.unwrap_or(0),
                evidence.clean,
            ),
            Order::LateShare | Order::RiderMinutes | Order::FirmEvidence => evidence.share(),
        };
        let worth = days.map_or(1.0, Days::worth);
        let interval = days.map(|days| wilson(Independent::of(days.share, worth)));
        Self {
            route,
            figures,
            interval,
            worth,
            share,
        }
    }

    /// The 95% interval for its share minus `other`'s.
    pub fn gap_to(&self, other: &Self) -> Interval {
        newcombe(
            Independent::of(self.share, self.worth),
            Independent::of(other.share, other.worth),
        )
    }

    pub fn has_too_few(&self, policy: &Policy) -> bool {
        self.share.total < policy.min_trips
    }

    fn rider_minutes(&self) -> u64 {
        self.figures.riders.sizes.rider_minutes_lost.unwrap_or(0)
    }

    /// Its days are known, and so are its delays.
    pub fn is_measured(&self) -> bool {
        self.interval.is_some()
    }

    /// It is ranked, so it has trips.
    pub fn least_share(&self) -> f64 {
        wilson(Independent::of(self.share, self.worth)).low
    }
}

impl Order {
    pub fn needs(self) -> Option<Capability> {
        match self {
            Self::Cancellations => Some(CANCELLATIONS),
            Self::EarlyDepartures => Some(DEPARTURES),
            Self::RiderMinutes => Some(SEATS),
            Self::LateShare | Self::NotOnTime | Self::FirmEvidence => None,
        }
    }

    /// It needs no delay, seat or day, unless two routes tie.
    pub fn goes_by_counts(self) -> bool {
        matches!(
            self,
            Self::LateShare | Self::NotOnTime | Self::Cancellations
        )
    }

    pub fn worse_first<T>(self, a: &Scored<'_, T>, b: &Scored<'_, T>) -> Ordering {
        let first = match self {
            Self::RiderMinutes => b.rider_minutes().cmp(&a.rider_minutes()),
            Self::FirmEvidence => b.least_share().total_cmp(&a.least_share()),
            _ => Ordering::Equal,
        };
        first
            .then(compare_shares(b.share, a.share))
            .then(b.figures.median_ds.cmp(&a.figures.median_ds))
    }

    /// What a route must have had to be ranked.
    pub fn fault(self) -> &'static str {
        match self {
            Self::Cancellations => "a cancellation",
            Self::EarlyDepartures => "an early departure",
            _ => "a late one",
        }
    }

    /// "R-12, late on 6 of 8 trips (75%)".
    pub fn in_words(self, own: &Scored<'_>) -> String {
        self.under_name(&own.route.name(), own)
    }

    pub fn under_name<T>(self, name: &str, own: &Scored<'_, T>) -> String {
        let Share { late, total } = own.share;
        let trips = format!(
            "{} of {} ({}%)",
            number(late),
            count(total, "trip"),
            percent(late, total).unwrap_or(0.0)
        );
        let how = match self {
            Self::NotOnTime if own.share != own.figures.share() => {
                format!("not on time on {trips}")
            }
            Self::LateShare | Self::NotOnTime => format!("late on {trips}"),
            Self::Cancellations => format!("which cancelled {trips}"),
            Self::EarlyDepartures => format!("which left early on {trips}"),
            Self::RiderMinutes => {
                format!("whose riders lost {}", count(own.rider_minutes(), "minute"))
            }
            Self::FirmEvidence => format!(
                "late on {trips}, which is likely to be at least {}%",
                percent_of_one(own.least_share())
            ),
        };
        format!("{name}, {how}")
    }
}
