//! `tripseal retime --output`: a proposal as a workbook of old and new times, or as a GTFS feed.

use std::path::Path;

use crate::answer::context::{CallOptions, read};
use crate::answer::envelope::{Answer, ask};
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, Refusal, or_refusal};
use crate::cli::ending::{Ending, clean_up_on_interrupt};
use crate::cli::output::Replacing;
use crate::cli::render;
use crate::cli::terminal::Terminal;
use crate::error::{Error, Result, misuse};
use crate::export::cell::{Cell, Kind, columns};
use crate::export::target::{Format, Target, notes};
use crate::ingest::gtfs::rewrite;
use crate::model::capability::TIMETABLE;
use crate::model::words::{count, list, route_in_words};
use crate::questions::retime::feed::FeedChanges;
use crate::questions::retime::propose::{Proposal, ProposeTimetable};
use crate::store::dataset::Dataset;

pub const HELP: &str = "Write the old and new times as .xlsx, or the sealed timetable with the new times as a GTFS .zip";
const NAMED: usize = 8;

pub fn write(
    data: &Dataset,
    question: &ProposeTimetable,
    output: &Path,
    replacing: &Replacing,
    terminal: &mut Terminal,
) -> Result<Ending> {
    let write: fn(&Dataset, &Answer<Proposal>, &Target<'_>) -> Outcome<Vec<String>> =
        match output.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "xlsx" => workbook,
            Some(ending) if ending == "zip" => feed,
            _ => misuse!("--output takes an .xlsx file, or a .zip for GTFS. For CSV, use --csv."),
        };
    clean_up_on_interrupt();
    let staging = replacing.begin(output, data, &[])?;
    let target = Target {
        format: Format::Workbook,
        path: staging.path(),
        shown: output,
    };
    let written = ask(question, data, Page::WHOLE)
        .and_then(|answer| Ok((write(data, &answer, &target)?, answer)));
    let (own_notes, Answer { envelope, .. }) = match or_refusal(written)? {
        Ok(written) => written,
        Err(refusal) => {
            render::remark_refusal(terminal, &refusal);
            return Ok(Ending::Refused);
        }
    };
    staging.publish(false)?;
    terminal.paragraph(&format!("Wrote {}. {}", output.display(), envelope.summary));
    render::notes(terminal, own_notes.into_iter().chain(notes(&envelope)));
    terminal.line(&format!("Seal: {}", data.sealed.seal));
    Ok(Ending::Done)
}

fn workbook(_: &Dataset, answer: &Answer<Proposal>, target: &Target<'_>) -> Outcome<Vec<String>> {
    let columns = columns(&[
        ("Route", Kind::Text),
        ("Direction", Kind::Text),
        ("Days", Kind::Text),
        ("Changed", Kind::Text),
        ("Leaves", Kind::Text),
        ("New leaves", Kind::Text),
        ("Arrives", Kind::Text),
        ("New arrives", Kind::Text),
        ("Run, min", Kind::Real),
        ("New run", Kind::Real),
        ("Trips tested", Kind::Whole),
        ("Late %", Kind::Real),
        ("New late %", Kind::Real),
        ("Why", Kind::Sentence),
    ]);
    let departures = answer.body.in_timetable_order(usize::MAX);
    let mut sheet = target.open(
        "Timetable",
        &columns,
        departures.len() as u64,
        &answer.envelope,
    )?;
    let share = |share: Option<f64>| share.map_or(Cell::Empty, Cell::Real);
    for own in departures {
        let days = match own.weekdays[..] {
            [_, _, _, _, _, _, _] => "daily".into(),
            [_, _, _, _, "Friday"] => "weekdays".into(),
            _ => Vec::from_iter(own.weekdays.iter().map(|day| &day[..3])).join(" "),
        };
        let written = sheet.row(&[
            Cell::Text(&own.route_id),
            Cell::text(own.direction.as_deref()),
            Cell::Text(&days),
            Cell::text(own.change.is_any().then_some("yes")),
            Cell::Text(&own.departure),
            Cell::Text(&own.proposed_departure),
            Cell::Text(&own.arrival),
            Cell::Text(&own.proposed_arrival),
            Cell::Real(own.scheduled_run_min),
            Cell::Real(own.proposed_run_min),
            Cell::Whole(own.tested.trip_count as i64),
            share(own.tested.late_pct),
            share(own.tested.proposed_late_pct),
            Cell::Text(&own.why),
        ]);
        written.map_err(|error| target.failure(error))?;
    }
    sheet.finish().map_err(|error| target.failure(error))?;
    Ok(Vec::new())
}

fn feed(data: &Dataset, answer: &Answer<Proposal>, target: &Target<'_>) -> Outcome<Vec<String>> {
    if !data.capabilities.has(TIMETABLE) {
        let reason = "There is no GTFS feed to put the new times in: the file holds no timetable.";
        return Err(Refusal::new(reason, "Ingest with --gtfs, or write an .xlsx.").into());
    }
    if !data.versions.all().is_empty() {
        let reason = "A GTFS feed is one version of a timetable, and the file holds several.";
        let remedy = "Write an .xlsx, or ingest the latest version alone, with its exports.";
        return Err(Refusal::new(reason, remedy).into());
    }
    let changed = &answer.body.departures[..answer.body.changed_count as usize];
    let ((changes, lacking), _) =
        read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, |cx| {
            let changes = FeedChanges::of(cx, changed)?;
            let lacking = rewrite::zip(cx.connection, &changes.shifts, target.path);
            Ok((
                changes,
                lacking.map_err(|error| Error::writing(target.shown, error))?,
            ))
        })?;
    let unmatched = changes.unmatched.iter();
    let unmatched = list(
        unmatched.map(|own| format!("the {} on {}", own.departure, route_in_words(&own.route_id))),
        NAMED,
    );
    // Half a proposal could have a bus due in two places.
    if !unmatched.is_empty() {
        let reason = format!(
            "The feed cannot take the whole proposal. For {unmatched}, it has no trip with the export's times, or only one \
             that repeats by headway."
        );
        return Err(Refusal::new(reason, "Write an .xlsx, or ask about one route.").into());
    }
    let is_unspread = changed
        .iter()
        .any(|own| own.change.longer_s > 0 && own.segments.is_empty());
    let notes = [
        Some(format!(
            "The feed has new times for {}, on every date that they run.",
            count(changes.trip_count, "trip")
        )),
        is_unspread.then(|| {
            "No stop visits show where time is lost, so it is added before the last stop.".into()
        }),
        (!lacking.is_empty())
            .then(|| format!("It lacks what was never sealed: {}.", list(lacking, NAMED))),
    ];
    Ok(notes.into_iter().flatten().collect())
}
