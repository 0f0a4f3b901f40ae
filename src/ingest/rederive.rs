//! `verify --source`: seals the sources again with the file's own settings, and names what differs.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::build::{Failure, build};
use super::plan::{Part, Plan};
use crate::error::{Error, Result, fail, misuse};
use crate::ingest::Progress;
use crate::ingest::gtfs;
use crate::ingest::read::input::{Input, expand_folders};
use crate::model::flag::RULES_VERSION;
use crate::model::words::{clip, count, list, number};
use crate::store::open::{Sealed, connect, is_sqlite, read_only_uri};
use crate::store::seal::Table;
use crate::store::source::{Source, SourceKind};
use crate::store::{identifier, rows};

const ROWS_NAMED: usize = 20;

#[derive(Default)]
pub struct Rederived {
    /// Empty where the file is exactly what its sources give.
    pub differences: Vec<String>,
    /// Sources that were not given, and so were taken from the file on trust.
    pub unchecked: Vec<String>,
}

/// Pairs each sealed source with a given file: by hash, else by name, else as the only export or the feed left over.
pub fn match_sources(sources: &[Source], paths: &[PathBuf]) -> Result<Vec<Option<(Input, bool)>>> {
    let mut given = Vec::new();
    let (feeds, others): (Vec<_>, Vec<_>) = paths
        .iter()
        .cloned()
        .partition(|path| gtfs::is_feed_folder(path));
    for path in feeds {
        let input = Input::open(&path)?;
        given.push((gtfs::folder_digest(&input)?.sha256, input, false));
    }
    let names = || list(sources.iter().map(|source| clip(&source.name)), 20);
    for path in expand_folders(&others)? {
        if is_sqlite(&path) {
            misuse!(
                "{} is a database, not a source. Give the files that were sealed, which are {}.",
                path.display(),
                names()
            );
        }
        let input = Input::open(&path)?;
        given.push((input.digest()?.sha256, input, false));
    }
    let mut matched: Vec<Option<(Input, bool)>> = sources.iter().map(|_| None).collect();
    for round in 0..3 {
        let lone_export = sources
            .iter()
            .zip(&matched)
            .filter(|(source, slot)| slot.is_none() && source.kind == SourceKind::Trips)
            .count()
            == 1;
        for (source, slot) in sources
            .iter()
            .zip(&mut matched)
            .filter(|(_, slot)| slot.is_none())
        {
            let found = given
                .iter_mut()
                .find(|(sha256, input, is_used)| match round {
                    0 => *sha256 == source.sha256,
                    1 => {
                        (!*is_used && input.name == source.name)
                            || input.has_part_named(&source.name)
                    }
                    _ if source.kind == SourceKind::Gtfs => {
                        !*is_used && (input.path.is_dir() || !lone_export)
                    }
                    _ => {
                        !*is_used
                            && lone_export
                            && source.kind == SourceKind::Trips
                            && !input.path.is_dir()
                    }
                });
            if let Some((_, input, is_used)) = found {
                *is_used = true;
                *slot = Some((input.try_clone()?, round == 0));
            }
        }
    }
    if let Some((_, input, _)) = given.iter().find(|given| !given.2) {
        return Err(input.problem(format!(
            "it is not among the sealed file's sources, which are {}.",
            names()
        )));
    }
    Ok(matched)
}

pub fn rederive(sealed: &Sealed, paths: &[PathBuf], progress: Progress<'_>) -> Result<Rederived> {
    let sources = Source::read_all(&sealed.connect()?)?;
    let (mut plan, mut found, mut missing) = (
        Plan::carrying(sealed.clone())?,
        Rederived::default(),
        Vec::new(),
    );
    for ((source, matched), part) in sources
        .iter()
        .zip(match_sources(&sources, paths)?)
        .zip(&mut plan.parts)
    {
        match matched {
            Some((input, is_same)) => {
                if !is_same {
                    found.differences.push(format!(
                        "{} is not the file that was sealed as {}: its SHA-256 differs.",
                        input.path.display(),
                        source.name
                    ));
                }
                *part = Part::rereading(source, input)?;
            }
            None if source.kind == SourceKind::Trips => missing.push(clip(&source.name)),
            None => found.unchecked.push(source.name.clone()),
        }
    }
    if !missing.is_empty() {
        fail!(
            "--source needs every export that was sealed, because rows are compared across them. Add {}.",
            list(missing, 20)
        );
    }

    let folder =
        tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
    let fresh = folder.path().join("derived.db");
    let seal = match build(&plan, &fresh, progress) {
        Ok((_, seal)) => seal,
        Err(Failure::Reading(error)) => {
            found.differences.push(format!(
                "The sources cannot be read as the file says that they were: {error}"
            ));
            return Ok(found);
        }
        Err(Failure::Writing(error)) => return Err(Error::writing(&fresh, error)),
    };
    if seal != sealed.seal {
        let sealed_rules = sealed.meta.count("rules_version");
        if sealed_rules != u64::from(RULES_VERSION) {
            found.differences.push(format!(
                "The rules have changed since: the file says version {sealed_rules}, and this tripseal applies {RULES_VERSION}. \
                 That may explain what follows; a release whose --version names rules {sealed_rules} can tell."
            ));
        }
        progress("comparing");
        found.differences.extend(differences(&fresh, &sealed.path)?);
    }
    Ok(found)
}

fn differences(fresh: &Path, sealed: &Path) -> Result<Vec<String>> {
    let connection = connect(fresh)?;
    connection.execute("ATTACH ? AS sealed", [read_only_uri(sealed)?])?;
    let names = |query: &str| rows(&connection, query, [], |row| row.get::<_, String>(0));
    let reshaped = names(&format!(
        "SELECT DISTINCT name FROM ({}) ORDER BY name",
        either_only("name, sql", "sqlite_schema")
    ))?;
    let mut found: Vec<String> = reshaped
        .iter()
        .map(|name| {
            format!(
                "The definition of {} is not the one that ingest writes.",
                clip(name)
            )
        })
        .collect();
    for table in Table::all(&connection)?
        .iter()
        .filter(|table| !reshaped.contains(&table.name))
    {
        let differing = either_only(&table.columns.join(", "), &identifier(&table.name));
        match table.name.as_str() {
            "trips" => found.extend(differing_trips(&connection, table)?),
            "meta" => {
                let keys = names(&format!(
                    "SELECT DISTINCT key FROM ({differing}) WHERE key <> 'seal' ORDER BY key"
                ))?;
                found.extend((!keys.is_empty()).then(|| {
                    format!(
                        "meta differs in {}.",
                        list(keys.iter().map(|key| clip(key)), 20)
                    )
                }));
            }
            name => {
                let rows: u64 = connection.query_row(
                    &format!("SELECT count(*) FROM ({differing})"),
                    [],
                    |row| row.get(0),
                )?;
                found.extend(
                    (rows > 0).then(|| {
                        format!("{name} differs: {} on one side only.", count(rows, "row"))
                    }),
                );
            }
        }
    }
    Ok(found)
}

fn either_only(columns: &str, table: &str) -> String {
    let only = |a, b| {
        format!(
            "SELECT * FROM (SELECT {columns} FROM {a}.{table} EXCEPT SELECT {columns} FROM {b}.{table})"
        )
    };
    format!(
        "{} UNION ALL {}",
        only("main", "sealed"),
        only("sealed", "main")
    )
}

/// A row as only one of the two files has it.
struct Version {
    is_derived: bool,
    /// Its source and line.
    origin: (i64, i64),
    trip_id: String,
    values: Vec<String>,
}

/// Paired by source and line, not by `row_id`: removing one row renumbers all those after it.
fn differing_trips(connection: &Connection, trips: &Table) -> Result<Vec<String>> {
    let columns = &trips.columns[1..];
    let side = |a: &str, b: &str| {
        format!(
            "SELECT '{a}' AS side, * FROM (SELECT {0} FROM {a}.trips EXCEPT SELECT {0} FROM {b}.trips)",
            columns.join(", ")
        )
    };
    let quoted: Vec<String> = columns
        .iter()
        .map(|column| format!("quote({column})"))
        .collect();
    let query = format!(
        "SELECT side, source_id, source_line, coalesce(trip_id, '(no id)'), {} FROM ({} UNION ALL {}) ORDER BY source_id, source_line, side",
        quoted.join(", "),
        side("main", "sealed"),
        side("sealed", "main")
    );
    let versions = rows(connection, &query, [], |row| {
        let values: Vec<String> = (0..columns.len())
            .map(|column| row.get(4 + column))
            .collect::<Result<_, _>>()?;
        let is_derived = row.get::<_, String>(0)? == "main";
        Ok(Version {
            is_derived,
            origin: (row.get(1)?, row.get(2)?),
            trip_id: row.get(3)?,
            values,
        })
    })?;
    let describe = |versions: &[Version]| {
        let Version {
            is_derived,
            origin: (source, line),
            trip_id,
            values: derived,
        } = &versions[0];
        let what = match versions.get(1) {
            Some(Version { values: sealed, .. }) if *is_derived => {
                let changed =
                    (0..columns.len()).filter(|&column| derived[column] != sealed[column]);
                let each = changed.map(|at| {
                    format!(
                        "{} is {}, but the source gives {}",
                        columns[at].trim_matches('"'),
                        clip(&sealed[at]),
                        clip(&derived[at])
                    )
                });
                each.collect::<Vec<_>>().join("; ")
            }
            None if *is_derived => "is in the source but not in the file".into(),
            _ => "is in the file but not in the source".into(),
        };
        format!(
            "Trip {} (source {source}, line {line}): {what}.",
            clip(trip_id)
        )
    };
    let mut differing = versions.chunk_by(|a, b| a.origin == b.origin);
    let mut found: Vec<String> = differing.by_ref().take(ROWS_NAMED).map(describe).collect();
    let rest = differing.count() as u64;
    found.extend((rest > 0).then(|| format!("{} more trips differ.", number(rest))));
    Ok(found)
}
