//! The periods that statements are for.

use chrono::Datelike;

use crate::model::day::{DateRange, Day};
use crate::model::named_enum;

named_enum! {
    Length {
        Week = "week",
        FourWeeks = "four_weeks",
        Month = "month",
        HalfMonth = "half_month",
        Quarter = "quarter",
        HalfYear = "half_year",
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
            Self::HalfMonth => {
                let DateRange { from, to } = day.month();
                match day < from.plus(15) {
                    true => DateRange {
                        from,
                        to: from.plus(14),
                    },
                    false => DateRange {
                        from: from.plus(15),
                        to,
                    },
                }
            }
            Self::Quarter => months_around(day, 3),
            Self::HalfYear => months_around(day, 6),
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
                Self::Quarter if dates == whole => {
                    format!("{}-Q{}", day.date().year(), day.date().quarter())
                }
                Self::HalfYear if dates == whole => {
                    format!("{}-H{}", day.date().year(), day.date().month().div_ceil(6))
                }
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

/// Of the runs of so many months from January, the one that has `day`.
fn months_around(day: Day, length: u32) -> DateRange {
    let date = day.date();
    let before = date.month0() / length * length;
    let month = |number| {
        Day::from_ymd(date.year(), before + number, 1)
            .unwrap_or(day)
            .month()
    };
    DateRange {
        from: month(1).from,
        to: month(length).to,
    }
}
