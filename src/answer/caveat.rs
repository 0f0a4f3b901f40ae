//! What must be said with an answer. Where to look next stands apart, so that each face can put it its own way.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caveat {
    /// With a pointer, it lacks its last stop.
    pub statement: String,
    pub pointer: Option<Pointer>,
}

/// Where the reader can learn more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pointer {
    WhyExcluded,
    /// The same for rows that a filter chose.
    WhyEachExcluded,
    UnplacedRows,
    ReadingRule,
    EveryException,
    AbsentTrips,
    ArchiveGaps,
    FeedFaults,
    NextPage,
}

impl Pointer {
    /// The end of the caveat, for an agent.
    pub fn in_tools(self) -> &'static str {
        match self {
            Self::WhyExcluded => "; get_data_quality_report says why.",
            Self::WhyEachExcluded => "; list_trip_details says why.",
            Self::UnplacedRows => "; see get_data_quality_report.",
            Self::ReadingRule => {
                ". describe_dataset gives the rule, and list_trip_details the rows."
            }
            Self::EveryException => "; describe_dataset lists every one.",
            Self::AbsentTrips => ". See get_service_delivered.",
            Self::ArchiveGaps => "; get_archive_coverage counts the trips that were due in one.",
            Self::FeedFaults => "; see get_feed_report.",
            Self::NextPage => "; pass next_cursor as cursor for more.",
        }
    }

    pub fn after(self, statement: String) -> Caveat {
        Caveat {
            statement,
            pointer: Some(self),
        }
    }
}

impl Caveat {
    /// With its pointer as `ending` puts it.
    pub fn worded<T: fmt::Display>(&self, ending: impl Fn(Pointer) -> T) -> String {
        match self.pointer {
            Some(pointer) => format!("{}{}", self.statement, ending(pointer)),
            None => self.statement.clone(),
        }
    }
}

impl From<String> for Caveat {
    fn from(statement: String) -> Self {
        Self {
            statement,
            pointer: None,
        }
    }
}

impl From<&str> for Caveat {
    fn from(statement: &str) -> Self {
        statement.to_owned().into()
    }
}

impl serde::Serialize for Caveat {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.worded(Pointer::in_tools))
    }
}
