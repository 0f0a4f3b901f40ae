//! The files of a folder that could not be sealed with the rest, as `meta.set_aside` records them.

use serde::{Deserialize, Serialize};

use super::meta::Meta;
use crate::error::Result;
use crate::model::day::DateRange;

const KEY: &str = "set_aside";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its path from the folder.
    pub name: String,
    /// `None` if it could not be opened.
    pub sha256: Option<String>,
    /// Otherwise it is a timetable, an archive, or an approved file such as a contract.
    pub may_hold_trips: bool,
    /// `None` where they could be any.
    pub dates: Option<Vec<DateRange>>,
}

impl SetAside {
    pub fn read_all(meta: &Meta) -> Result<Vec<Self>> {
        Ok(serde_json::from_str(meta.text(KEY).unwrap_or("[]"))?)
    }

    pub fn write_all(all: &[Self], meta: &mut Meta) -> Result<()> {
        if !all.is_empty() {
            meta.set(KEY, serde_json::to_string(all)?);
        }
        Ok(())
    }

    /// Whether it may hold trips of any of `dates`.
    pub fn may_cover(&self, dates: DateRange) -> bool {
        self.may_hold_trips && self.dates.as_ref().is_none_or(|own| dates.meets_any(own))
    }
}
