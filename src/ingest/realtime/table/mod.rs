//! Tables of pings, and of trip updates as archivers flatten them.

mod header;
mod headings;
mod pings;
mod updates;

use std::ops::ControlFlow;

use self::header::Header;
use self::pings::PingLayout;
use self::updates::UpdateLayout;
use super::gather::Gatherer;
use super::times::Times;
use crate::error::Result;
use crate::ingest::Progress;
use crate::ingest::layout::profile::PingColumns;
use crate::ingest::options::ReadOptions;
use crate::ingest::read::batch::{Batch, Record};
use crate::ingest::read::input::Input;
use crate::ingest::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::model::archive::Fate;
use crate::model::clock::Clock;
use crate::model::id::squash;
use crate::model::words::{self, list, quoted};

/// Gives the headings of the columns that it did not read.
pub(super) fn read(
    input: &Input,
    options: &ReadOptions,
    times: Times<'_>,
    progress: Progress<'_>,
    gatherer: &mut Gatherer<'_, '_>,
) -> Result<Vec<String>> {
    let container = options.open(input, None)?;
    let part = container.parts.first().map_or("", String::as_str);
    let profile = options.profile.as_ref();
    let usual = PingColumns::default();
    let columns = profile
        .and_then(|profile| profile.pings.as_ref())
        .unwrap_or(&usual);
    let date_order = options
        .date_order
        .or(profile.and_then(|profile| profile.settings.date_order));
    let times = Times {
        date_order,
        ..times
    };
    let heads = container.heads(part)?;
    let lines = || {
        heads.iter().flat_map(|head| {
            head.records
                .records()
                .take(MAX_LINES_ABOVE_HEADER + 1)
                .map(|record| (head.delimiter, record))
        })
    };
    let bind = |record| Layout::bind(record, columns, times);
    let Some((delimiter, header, layout)) =
        lines().find_map(|(delimiter, record)| Some((delimiter, record, bind(record).ok()?)))
    else {
        let Some((_, header)) = lines().min_by_key(|(_, record)| std::cmp::Reverse(record.width()))
        else {
            return Err(
                input.problem("it is empty. Export it again, or take it out of the archive.")
            );
        };
        return Err(input.problem(format!(
            "{} Its columns are {}.",
            bind(header).err().unwrap_or_default(),
            list(header.cells().map(quoted), 12)
        )));
    };
    let mut outcome = Ok(());
    container.stream(part, delimiter, header.width(), &mut |batch| {
        let line = batch.records().next().map_or(0, |record| record.line);
        progress(&format!(
            "reading {}, line {}",
            input.name,
            words::number(line.into())
        ));
        outcome = layout.give(&batch, header, gatherer);
        if outcome.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    let headings = Header::of(header);
    let _ = Layout::fit(&headings, columns, times);
    let unread = (0..)
        .zip(header.cells())
        .filter(|&(place, heading)| !heading.is_empty() && !headings.was_found(place));
    outcome.map(|()| unread.map(|(_, heading)| heading.to_owned()).collect())
}

/// Whether `line` heads pings or flattened updates. A bare `timestamp` and `arrival_time` could as well be an export's.
pub fn is_header(line: Record<'_>, named: Option<&PingColumns>) -> bool {
    let usual = PingColumns::default();
    let is_of_a_feed = |heading: &str| {
        ["tripupdate", "feedtimestamp", "headertimestamp"]
            .iter()
            .any(|mark| squash(heading).contains(mark))
    };
    named.into_iter().chain([&usual]).any(|columns| {
        match Layout::bind(line, columns, Times::on(Clock::default())) {
            Ok(Layout::Pings(_)) => true,
            Ok(Layout::Updates(_)) => line.cells().any(is_of_a_feed),
            Err(_) => false,
        }
    })
}

pub(super) enum Layout<'a> {
    Pings(Box<PingLayout<'a>>),
    Updates(Box<UpdateLayout<'a>>),
}

impl<'a> Layout<'a> {
    /// `Err` says what the header lacks.
    pub fn bind(
        header: Record<'_>,
        named: &'a PingColumns,
        times: Times<'a>,
    ) -> Result<Self, String> {
        Self::fit(&Header::of(header), named, times)
    }

    fn fit(header: &Header, named: &'a PingColumns, times: Times<'a>) -> Result<Self, String> {
        match (
            PingLayout::bind(header, named, times),
            UpdateLayout::bind(header, times),
        ) {
            (Ok(pings), _) => Ok(Self::Pings(pings.into())),
            (_, Some(Ok(updates))) => Ok(Self::Updates(updates.into())),
            (_, Some(Err(lack))) => Err(format!("as a table of trip updates it lacks {lack}.")),
            (Err(lack), None) => Err(format!(
                "as a table of pings it lacks {lack}. Name the right one under [pings] in a --profile."
            )),
        }
    }

    /// Gives `gatherer` each row below `header`, or why it is none.
    pub fn give(
        &self,
        batch: &Batch,
        header: Record<'_>,
        gatherer: &mut Gatherer<'_, '_>,
    ) -> Result<()> {
        let mut rows = batch
            .records()
            .filter(|record| record.line > header.line && !record.cells().all(str::is_empty));
        rows.try_for_each(|record| {
            let is_shifted =
                record.open_quote || (record.width() != header.width() && !record.in_sheet);
            let record = if is_shifted {
                Err(Fate::Unreadable)
            } else {
                Ok(record)
            };
            match self {
                Self::Pings(layout) => {
                    gatherer.ping_row(record.and_then(|record| layout.report(record)))
                }
                Self::Updates(layout) => {
                    gatherer.update_row(record.and_then(|record| layout.update(record)))
                }
            }
        })
    }
}
