//! Makes a whole sealed file. This is where the kinds of source meet.

use std::path::{Path, PathBuf};

use super::dealings::Dealings;
use super::part::Part;
use super::plan::Plan;
use super::realtime::{self, derive::Realtime, survey::Survey, tables::Record};
use super::settled::Settled;
use super::{Progress, intake::Intake};
use crate::error::{Error, Result, fail};
use crate::ingest::gtfs;
use crate::ingest::gtfs::versions::{Feeds, Timetable};
use crate::model::capability::CONTRACT;
use crate::model::flag::RULES_VERSION;
use crate::model::zone::tzdb_version;
use crate::store::contract::File;
use crate::store::meta::Meta;
use crate::store::open::{Sealed, Stamp, open_unchecked};
use crate::store::set_aside::SetAside;
use crate::store::source::{Source, SourceKind};
use crate::store::staging::{self, Staging};
use crate::store::threads::side_by_side;
use crate::store::{open, schema, seal};

pub struct Ingested {
    pub sealed: Sealed,
    /// The file was there already, with this very seal.
    pub is_unchanged: bool,
    /// Keeps other ingests off the file while this one's figures are read from it.
    pub turn: Staging,
}

/// Seals `plan` into `target`, whole or not at all.
pub fn ingest(plan: &Plan, target: &Path, force: bool, progress: Progress<'_>) -> Result<Ingested> {
    for part in &plan.parts {
        if let Part::Archive(realtime) = part {
            realtime.archive.keep_out(target)?;
        }
    }
    let inputs: Vec<PathBuf> = plan.paths().collect();
    let staging = Staging::begin(target, &inputs)?;
    let occupied = |what: &str| {
        fail!(
            "{} already exists and {what}. Pass --force to replace it, or name another file with --db.",
            target.display()
        )
    };
    // An empty file, as mktemp leaves, has nothing to lose.
    let must_match = !force && target.metadata().is_ok_and(|existing| existing.len() > 0);
    if must_match && open_unchecked(target).is_err() {
        return occupied("is not a sealed file that can be read");
    }
    let (meta, seal) = build(plan, staging.path(), progress).map_err(|failure| match failure {
        Failure::Reading(error) => error,
        Failure::Writing(error) => Error::writing(target, error),
    })?;
    if must_match {
        return match Sealed::verify(target) {
            Ok(existing) if existing.seal == seal => Ok(Ingested {
                sealed: existing,
                is_unchanged: true,
                turn: staging,
            }),
            Ok(_) => occupied("holds other data or settings"),
            Err(_) => occupied("its seal is broken"),
        };
    }
    staging.publish(true)?;
    let sealed = Sealed {
        path: target.to_owned(),
        meta,
        seal,
        stamp: Stamp::of(target)?,
    };
    Ok(Ingested {
        sealed,
        is_unchanged: false,
        turn: staging,
    })
}

pub(super) enum Failure {
    Reading(Error),
    Writing(Error),
}

/// Writes a finished file at `path`, and gives its `meta` and seal.
pub(super) fn build(
    plan: &Plan,
    path: &Path,
    progress: Progress<'_>,
) -> Result<(Meta, String), Failure> {
    let mut intake = Intake::new(plan.policy, progress);
    let (mut sources, timetable) =
        read_parts(plan, &mut intake, progress).map_err(Failure::Reading)?;
    schema::create(path).map_err(Failure::Writing)?;
    let feed = timetable
        .map(|timetable| timetable.write(path))
        .transpose()
        .map_err(Failure::Writing)?;
    let mut records = Vec::new();
    if feed.is_some() {
        // The feed goes in first, because trips are derived against it, and it shows which stopped short.
        let file = schema::open_for_writing(path).map_err(Failure::Writing)?;
        for (id, realtime) in archives(plan, false) {
            let derived = realtime
                .derive(id, &file, &plan.policy.rows, progress)
                .map_err(|error| Failure::Reading(error.in_source(id)))?;
            intake.add_derived(&derived.source, derived.how_read, derived.ledger);
            sources[usize::from(id) - 1] = derived.source;
            records.push(derived.record);
        }
        intake
            .hold_against_timetable(&file)
            .map_err(Failure::Writing)?;
    }
    let mut settled = intake.settle().map_err(Failure::Reading)?;
    let dealings = std::mem::take(&mut settled.dealings);
    plan.check_intent(&settled).map_err(Failure::Reading)?;
    progress("writing");
    let mut meta = Meta::default();
    settled.write(path, &mut meta).map_err(Failure::Writing)?;
    // Freeing ten million rows takes a moment that the seal need not wait for.
    rayon::spawn(move || drop(settled));

    describe(plan, &sources, &mut meta);
    SetAside::write_all(&plan.set_aside, &mut meta).map_err(Failure::Writing)?;
    if let Some(feed) = feed {
        gtfs::finish(path, &feed, plan.feed_license.as_deref(), &mut meta)
            .map_err(Failure::Writing)?;
        write_archives(plan, path, &mut sources, records, &mut meta, progress)?;
    }
    write_contracts(plan, path, &sources, dealings, &mut meta)?;
    progress("sealing");
    let seal = finish(path, &sources, &meta).map_err(Failure::Writing)?;
    meta.set("seal", &seal);
    Ok((meta, seal))
}

/// Reads and judges everything as [`build`] does, and keeps nothing.
pub fn rehearse(
    plan: &Plan,
    progress: Progress<'_>,
) -> Result<(Vec<Source>, Settled, Option<Survey>)> {
    let mut intake = Intake::new(plan.policy, progress);
    let (mut sources, timetable) = read_parts(plan, &mut intake, progress)?;
    let settle = |intake: Intake<'_>| -> Result<Settled> {
        let settled = intake.settle()?;
        plan.check_intent(&settled)?;
        Ok(settled)
    };
    let Some(timetable) = timetable else {
        return Ok((sources, settle(intake)?, None));
    };
    let folder =
        tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
    let path = folder.path().join("feed.db");
    schema::create(&path)?;
    let feed = timetable.write(&path)?;
    let derive = |(id, realtime): (u16, &Realtime)| {
        realtime.derive(
            id,
            &schema::open_for_writing(&path)?,
            &plan.policy.rows,
            progress,
        )
    };
    let mut survey = None;
    for archive @ (id, _) in archives(plan, false) {
        let derived = derive(archive)?;
        intake.add_derived(&derived.source, derived.how_read, derived.ledger);
        (sources[usize::from(id) - 1], survey) = (derived.source, Some(derived.survey));
    }
    intake.hold_against_timetable(&schema::open_for_writing(&path)?)?;
    let settled = settle(intake)?;
    if let Some(archive @ (id, _)) = archives(plan, true).next() {
        let mut meta = Meta::default();
        settled.write(&path, &mut meta)?;
        describe(plan, &sources, &mut meta);
        gtfs::finish(&path, &feed, None, &mut meta)?;
        let derived = derive(archive)?;
        (sources[usize::from(id) - 1], survey) = (derived.source, Some(derived.survey));
    }
    Ok((sources, settled, survey))
}

/// They go in last, because they are checked against everything else.
fn write_contracts(
    plan: &Plan,
    path: &Path,
    sources: &[Source],
    mut dealings: Dealings,
    meta: &mut Meta,
) -> Result<(), Failure> {
    let connection = schema::open_for_writing(path).map_err(Failure::Writing)?;
    let file = File {
        connection: &connection,
        meta,
        sources,
    };
    let terms = plan
        .contracts()
        .and_then(|contracts| {
            file.accept(contracts.clone()).map_err(|error| {
                let misfit = (0..contracts.len())
                    .find(|&last| file.accept(contracts[..=last].into()).is_err());
                misfit.map_or(error.clone(), |place| {
                    error.in_source(contracts[place].source_id)
                })
            })
        })
        .map_err(Failure::Reading)?;
    meta.set_capability(CONTRACT, terms.is_some());
    dealings
        .check(&connection, terms.as_ref(), sources)
        .map_err(Failure::Reading)?;
    dealings.write(&connection).map_err(Failure::Writing)?;
    terms.map_or(Ok(()), |terms| {
        terms.write(&connection).map_err(Failure::Writing)
    })
}

fn archives(plan: &Plan, are_witnesses: bool) -> impl Iterator<Item = (u16, &Realtime)> {
    (1..)
        .zip(&plan.parts)
        .filter_map(move |(id, part)| match part {
            Part::Archive(realtime) if realtime.is_witness == are_witnesses => {
                Some((id, &**realtime))
            }
            _ => None,
        })
}

/// A witness is heard only now, when it is known which of the timetable's trips each of the export's is.
fn write_archives(
    plan: &Plan,
    path: &Path,
    sources: &mut [Source],
    mut records: Vec<Record>,
    meta: &mut Meta,
    progress: Progress<'_>,
) -> Result<(), Failure> {
    let mut file = schema::open_for_writing(path).map_err(Failure::Writing)?;
    let has_witness = sources
        .iter()
        .any(|source| source.kind == SourceKind::Witness);
    if has_witness && meta.parsed("wall_clock") == Some(true) {
        return Err(Failure::Reading(Error::Failed(format!(
            "the export's times have no UTC offset, so positions cannot be set against them. Ingest it with --timezone {}.",
            meta.feed_clock().0
        ))));
    }
    for (id, realtime) in archives(plan, true) {
        let derived = realtime
            .derive(id, &file, &plan.policy.rows, progress)
            .map_err(|error| Failure::Reading(error.in_source(id)))?;
        sources[usize::from(id) - 1] = derived.source;
        records.push(derived.record);
    }
    let earlier = plan
        .earlier
        .as_ref()
        .map(Sealed::connect)
        .transpose()
        .map_err(Failure::Reading)?;
    realtime::tables::write(&mut file, sources, &records, earlier.as_ref(), meta)
        .map_err(Failure::Writing)
}

fn read_parts<'a>(
    plan: &'a Plan,
    intake: &mut Intake<'a>,
    progress: Progress<'_>,
) -> Result<(Vec<Source>, Option<Timetable<'a>>)> {
    let earlier = plan.earlier.as_ref().map(Sealed::connect).transpose()?;
    let (mut sources, mut feeds) = (Vec::new(), Feeds::default());
    for (id, part) in (1..).zip(&plan.parts) {
        let mut read = || {
            Ok(match (part, &earlier) {
                (Part::Export(input, options), _) => {
                    intake.add_export(id, input, options).map_err(|error| {
                        gtfs::mistaken_for_export(input)
                            .or_else(|| realtime::files::mistaken_for_export(input))
                            .unwrap_or(error)
                    })?
                }
                (Part::Exceptions(input, options), _) => {
                    intake.add_exceptions(id, input, options)?
                }
                (Part::Lookup(input, options), _) => intake.add_lookup(id, input, options)?,
                (Part::Ledger(input, options), _) => intake.add_ledger(id, input, options)?,
                (Part::Aliases(input), _) => intake.add_aliases(id, input)?,
                (Part::Notes(input), _) => intake.add_notes(id, input)?,
                (Part::Contract(file), _) => file.source(id)?,
                // It stands in until the timetable is written, which an archive is read against.
                (Part::Archive(realtime), _) => Source::plain(
                    id,
                    realtime.kind(),
                    &realtime.archive.name,
                    String::new(),
                    0,
                    0,
                ),
                (Part::Feed(input), _) => feeds.read(id, input, progress)?,
                (Part::Carried(source), Some(earlier)) => {
                    if let (SourceKind::Gtfs, Some(sealed)) = (source.kind, &plan.earlier) {
                        feeds.carry(source, sealed);
                    }
                    intake.carry(source, earlier).map(|()| source.clone())?
                }
                (Part::Carried(source), None) => {
                    fail!("{} has no sealed file to come from.", source.name)
                }
            })
        };
        sources.push(read().map_err(|error: Error| error.in_source(id))?);
    }
    if let Some(earlier) = plan
        .earlier
        .as_ref()
        .filter(|earlier| !earlier.is_current())
    {
        fail!(
            "{} changed while it was being read. Try again.",
            earlier.path.display()
        );
    }
    Ok((sources, feeds.timetable()?))
}

fn describe(plan: &Plan, sources: &[Source], meta: &mut Meta) {
    let exports: Vec<&Source> = sources
        .iter()
        .filter(|source| source.kind == SourceKind::Trips)
        .collect();
    meta.set("format_version", schema::FORMAT_VERSION);
    meta.set("rules_version", RULES_VERSION);
    meta.set("tzdb_version", tzdb_version());
    meta.set_policy(&plan.policy);
    let mut hashes: Vec<&str> = exports
        .iter()
        .map(|source| source.sha256.as_str())
        .collect();
    // The sheets of one workbook share its hash.
    hashes.dedup();
    meta.set("source_sha256", hashes.join(","));
    meta.set(
        "source_rows_read",
        exports.iter().map(|source| source.rows_read).sum::<u64>(),
    );
    meta.set(
        "skipped_line_count",
        exports
            .iter()
            .map(|source| source.skipped_lines)
            .sum::<u64>(),
    );
    meta.set_optional(
        "export_date",
        plan.export_date.or(meta.day("last_service_date")),
    );
    meta.set("export_date_inferred", plan.export_date.is_none());
    meta.set_optional("provider", plan.provider.as_ref());
    meta.set_optional("license", plan.license.as_ref());
    if let Some(revision) = &plan.feed_revision {
        meta.set("feed_spec_revision", revision);
    }
}

/// The seal is computed from what was written, by the code that will later verify it.
fn finish(path: &Path, sources: &[Source], meta: &Meta) -> Result<String> {
    let mut connection = schema::open_for_writing(path)?;
    let transaction = connection.transaction()?;
    sources
        .iter()
        .try_for_each(|source| source.write(&transaction))?;
    meta.write(&transaction)?;
    transaction.commit()?;

    // The disk takes the bulk of the file while the processor hashes it. A failure here must be
    // reported now, because a later sync need not repeat it.
    let (seal, synced) = side_by_side(
        || open::connect(path).and_then(|reader| seal::compute(path, &reader)),
        || staging::sync(&std::fs::File::options().write(true).open(path)?),
    );
    synced.map_err(|error| Error::Failed(error.to_string()))?;
    let seal = seal?;
    connection.execute("INSERT INTO meta VALUES ('seal', ?)", [&seal])?;
    Ok(seal)
}
