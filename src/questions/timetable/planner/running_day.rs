//! A service day that a search covers.

use crate::model::day::Day;

pub struct RunningDay {
    pub day: Day,
    /// What its times count from.
    pub origin: i32,
    /// By service number.
    pub runs: Vec<bool>,
}

impl RunningDay {
    #[inline]
    pub fn runs(&self, service_no: u32) -> bool {
        self.runs.get(service_no as usize) == Some(&true)
    }
}
