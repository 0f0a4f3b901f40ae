//! The periods that statements are for.

use crate::model::day::{DateRange, Day};
use crate::model::named_enum;

named_enum! {
    Length {
        Week = "week",
        FourWeeks = "four_weeks",
        Month = "month",
    }
}

#[derive(Debug, Clone)]
pub struct Period {
    pub name: String,
    pub dates: DateRange,
    /// More than its own where the contract starts or ends within it.
    pub full_day_count: i32,
}

impl Length {
    /// Those of a contract in force `from` and `to` that meet `held`. Four weeks count from `from`.
    pub fn periods(self, from: Option<Day>, to: Option<Day>, held: DateRange) -> Vec<Period> {
        let whole = |day: Day| match self {
            Self::Week => day.week(),
            Self::Month => day.month(),
            Self::FourWeeks => {
                let first = day.plus(-(day.0 - from.unwrap_or(day).0).rem_euclid(28));
                DateRange {
                    from: first,
                    to: first.plus(27),
                }
            }
        };
        let mut periods = Vec::new();
        let mut day = from.map_or(held.from, |from| from.max(held.from));
        while day <= to.map_or(held.to, |to| to.min(held.to)) {
            let whole = whole(day);
            let dates = DateRange {
                from: from.map_or(whole.from, |from| from.max(whole.from)),
                to: to.map_or(whole.to, |to| to.min(whole.to)),
            };
            let name = match self {
                Self::Week if dates == whole => day.week_name(),
                Self::Month if dates == whole => format!("{:.7}", day.to_string()),
                _ => dates.as_argument(),
            };
            periods.push(Period {
                name,
                dates,
                full_day_count: whole.day_count(),
            });
            day = whole.to.plus(1);
        }
        periods
    }
}
