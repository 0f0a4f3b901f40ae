//! What can be wrong with a row of a feed.

use super::spec::Spec;
use crate::model::flag::Severity;
use crate::model::named_enum;

named_enum! {
    Code {
        MalformedRow = "malformed_row",
        ShortRow = "short_row",
        LineBreak = "line_break",
        MissingValue = "missing_value",
        InvalidValue = "invalid_value",
        UnknownReference = "unknown_reference",
        WrongReference = "wrong_reference",
        DuplicateRow = "duplicate_row",
        ConflictingKey = "conflicting_key",
        EndsBeforeStart = "ends_before_start",
        OverlappingHeadway = "overlapping_headway",
        TimeGoesBack = "time_goes_back",
        UntimedEnd = "untimed_end",
        UnusableTrip = "unusable_trip",
        OnDemand = "on_demand",
        StrayQuote = "stray_quote",
        NoPosition = "no_position",
        UntimedTimepoint = "untimed_timepoint",
        MissingColumn = "missing_column",
        UnreadCondition = "unread_condition",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Fault {
    pub line: u32,
    /// A place in [`Spec::fields`]; `None` for the whole row.
    pub field: Option<u8>,
    pub code: Code,
    pub severity: Severity,
}

impl Fault {
    pub fn field_name(&self, spec: &Spec) -> &'static str {
        self.field
            .map_or("", |field| spec.fields[usize::from(field)].name())
    }

    pub fn reason(&self, spec: &Spec) -> String {
        let name = self.field_name(spec);
        match self.code {
            Code::MalformedRow => "its cells cannot be matched to the header".into(),
            Code::ShortRow => {
                "it has fewer cells than the header; the rest are read as empty".into()
            }
            Code::LineBreak => {
                format!("{name} holds a line break; a stray quote may have joined rows")
            }
            Code::MissingValue => format!("{name} is required and is empty"),
            Code::InvalidValue => {
                let form = self
                    .field
                    .map(|field| spec.fields[usize::from(field)].kind().form());
                format!("{name} is not {}", form.unwrap_or_default())
            }
            Code::UnknownReference => {
                format!("{name} names nothing in the feed, or only an excluded row")
            }
            Code::WrongReference => {
                format!("{name} names something that the reference does not allow here")
            }
            Code::DuplicateRow => "it repeats an earlier row".into(),
            Code::ConflictingKey => {
                "a different row has the same key, and neither is preferred".into()
            }
            Code::EndsBeforeStart => format!("{name} is not after the start"),
            Code::OverlappingHeadway => "it starts before the trip's previous headway ends".into(),
            Code::TimeGoesBack => "its time is earlier than the one before it on the trip".into(),
            Code::UntimedEnd => "a trip's first and last stops need a time".into(),
            Code::OnDemand => {
                "it is demand-responsive service, which is valid but is not imported".into()
            }
            Code::StrayQuote => format!(
                "{name} has a quote inside quotes that is not doubled; it is kept as written"
            ),
            Code::NoPosition => {
                "it is at 0,0, which is taken as no position: nobody walks to or from it".into()
            }
            Code::UntimedTimepoint => {
                "a timepoint needs a time; it is interpolated and marked approximate".into()
            }
            Code::MissingColumn => {
                format!("the file lacks the required column {name}; it is read as empty")
            }
            Code::UnreadCondition => {
                "it fills a column that the reference lacks, so no ride that it fits is priced"
                    .into()
            }
            Code::UnusableTrip => {
                "the trip lacks two or more stop times in a possible order".into()
            }
        }
    }
}
