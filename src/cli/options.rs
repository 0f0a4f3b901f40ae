//! Flags that more than one command takes.

use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::answer::context::CallOptions;
use crate::error::{Error, Result};
use crate::ingest::settings::Settings;
use crate::model::policy::{Boundary, Corrections, OddOffset, Treatment};
use crate::model::standard::Standard;
use crate::questions::scope::selection::{Selection, WHERE, WITHOUT};

/// A parser for one of the model's named enums.
macro_rules! one_of {
    ($kind:ty) => {
        PossibleValuesParser::new(<$kind>::NAMES.iter().copied())
            .try_map(|name| <$kind>::from_name(&name).ok_or("unknown"))
    };
}

pub(super) use one_of;

#[derive(Args)]
#[command(next_help_heading = "Rules, sealed into the file")]
pub struct Rules {
    /// The delay at which a trip is late [default: 10]
    #[arg(long, value_name = "MINUTES", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Whether a delay of exactly the threshold is late [default: inclusive]
    #[arg(long, value_parser = one_of!(Boundary))]
    boundary: Option<Boundary>,
    /// The share of trips that should not be late [default: 80]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true, value_parser = percentage)]
    target: Option<f64>,
    /// The measured trips needed for a verdict [default: 5]
    #[arg(long, value_name = "N")]
    min_trips: Option<u32>,
    /// Whether a cancelled trip counts as not on time, is left out, or may tip a verdict to undetermined [default: against]
    #[arg(long, value_name = "HOW", value_parser = one_of!(Treatment))]
    cancelled: Option<Treatment>,
    /// The same for a flagged trip [default: doubtful]
    #[arg(long, value_name = "HOW", value_parser = one_of!(Treatment))]
    unmeasured: Option<Treatment>,
    /// The minutes early and late between which a bus is on time at a stop along the way [default: 1,5]
    #[arg(long, value_name = "EARLY,LATE")]
    stop_window: Option<String>,
    /// Flag a trip that is early or late by more than this [default: 12]
    #[arg(long, value_name = "HOURS", allow_negative_numbers = true)]
    max_delay: Option<f64>,
    /// What to do with a time whose UTC offset differs from its row's [default: flag]
    #[arg(long, value_name = "HOW", value_parser = one_of!(OddOffset))]
    odd_offset: Option<OddOffset>,
    /// The zone of local dates, and of times with no offset, such as Asia/Kolkata
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// What to do when a later export changes a trip [default: conflict]
    #[arg(long, value_name = "HOW", value_parser = one_of!(Corrections))]
    corrections: Option<Corrections>,
}

impl Rules {
    pub fn settings(self) -> Settings {
        let Self {
            threshold,
            boundary,
            target,
            min_trips,
            cancelled,
            unmeasured,
            stop_window,
            max_delay,
            odd_offset,
            timezone,
            corrections,
        } = self;
        Settings {
            threshold,
            boundary,
            target,
            min_trips,
            cancelled,
            unmeasured,
            stop_window,
            max_delay,
            odd_offset,
            timezone,
            corrections,
            ..Settings::default()
        }
    }
}

#[derive(Args)]
pub struct Choosing {
    /// A date, two dates joined by .., an ISO week, a month, or words such as "last week" [default: the whole file]
    #[arg(long, value_name = "DATES", alias = "dates")]
    date_range: Option<String>,
    #[arg(long = WHERE.flag(), value_name = "NAME=VALUE", help = WHERE.full_help())]
    only: Vec<String>,
    #[arg(long, value_name = "NAME=VALUE", help = WITHOUT.full_help())]
    without: Vec<String>,
}

impl Choosing {
    pub fn selection(self) -> Selection {
        Selection {
            date_range: self.date_range,
            only: self.only,
            without: self.without,
            ..Selection::default()
        }
    }
}

/// With the standards in the file that `--standards` names.
pub fn conditions(standards: Option<&Path>) -> Result<CallOptions> {
    let read = |path: &Path| {
        let text = std::fs::read_to_string(path).map_err(|error| Error::reading(path, error))?;
        Standard::parse(&text, &path.display().to_string())
    };
    Ok(CallOptions {
        standards: standards.map(read).transpose()?.unwrap_or_default().into(),
        ..CallOptions::default()
    })
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let digits = text.trim_end_matches('%').trim();
    digits.parse().map_err(|_| "write a number, such as 90")
}
