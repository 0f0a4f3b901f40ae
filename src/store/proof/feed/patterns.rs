//! `gtfs_patterns`, `gtfs_pattern_stops` and the pattern cache, against the runs and their trips' stop times.

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, Row};

use super::courses::Courses;
use super::runs::{Departures, Run};
use crate::store::pattern_cache::{CachedRun, Call, UnpackedTimes};
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{Contents, RowByRow, each_row, place_of};

/// A row of `gtfs_patterns`.
pub struct Pattern {
    pattern_no: i64,
    pub route_no: u32,
    pub service_no: u32,
    trip_no: Option<i64>,
    pub first_run_no: i64,
    pub last_run_no: i64,
    start_s: i64,
    end_s: i64,
    calls: Vec<Call>,
}

impl Pattern {
    const COLUMNS: &str = "pattern_no, route_no, service_no, trip_no, first_run_no, last_run_no, start_s, end_s, calls";

    fn read(row: &Row<'_>) -> Proved<Self> {
        let pattern_no = row.get(0)?;
        let Some(calls) = Call::unpack_all(row.get_ref(8)?.as_blob()?) else {
            mismatch!(
                "gtfs_patterns",
                "calls of pattern {pattern_no} cannot be read"
            );
        };
        Ok(Self {
            pattern_no,
            route_no: row.get(1)?,
            service_no: row.get(2)?,
            trip_no: row.get(3)?,
            first_run_no: row.get(4)?,
            last_run_no: row.get(5)?,
            start_s: row.get(6)?,
            end_s: row.get(7)?,
            calls,
        })
    }
}

/// Gives the patterns, whose ranges hold every run once.
pub fn check(
    contents: &Contents<'_>,
    connection: &Connection,
    courses: &Courses,
) -> Proved<Vec<Pattern>> {
    let mut proof = PatternProof {
        connection,
        courses,
        departures: Departures::read(connection, courses)?,
        in_transfers: trips_in_transfers(connection)?,
    };
    let leaves = contents.leaves("gtfs_runs")?;
    let mut runs =
        RowByRow::new(contents.scan("gtfs_runs", &leaves, |values| Ok(Run::read(values))));
    let mut patterns = Vec::<Pattern>::new();
    let mut own = Vec::new();
    each_row(connection, "gtfs_patterns", Pattern::COLUMNS, |row| {
        let pattern = Pattern::read(row)?;
        own.clear();
        while let Some(run) = runs.next_if(|run| run.run_no <= pattern.last_run_no)? {
            own.push(run);
        }
        let runs_before = patterns.last().map_or(0, |before| before.last_run_no);
        require!(
            place_of(pattern.pattern_no) == patterns.len()
                && pattern.first_run_no == runs_before + 1
                && own.first().map(|run| run.run_no) == Some(pattern.first_run_no)
                && pattern.last_run_no == runs_before + own.len() as i64,
            "gtfs_patterns",
            "pattern {} is misnumbered, or its range is not the next rows of gtfs_runs",
            pattern.pattern_no
        );
        proof.check(&pattern, &own)?;
        patterns.push(pattern);
        Ok(())
    })?;
    if let Some(run) = runs.next_if(|_| true)? {
        mismatch!(
            "gtfs_runs",
            "run {} is in no range of gtfs_patterns",
            run.run_no
        );
    }
    proof.departures.finish(connection)?;
    let query = "SELECT count(*) FROM gtfs_pattern_times";
    require!(
        connection.query_row(query, [], |row| row.get::<_, usize>(0))? == patterns.len(),
        "gtfs_pattern_times",
        "there are times of a pattern that gtfs_patterns lacks"
    );
    check_pattern_stops(connection, &patterns)?;
    Ok(patterns)
}

fn trips_in_transfers(connection: &Connection) -> Proved<HashSet<i64>> {
    let mut named = HashSet::default();
    let columns = "transfer_no, from_trip_no, to_trip_no";
    each_row(connection, "gtfs_transfers", columns, |row| {
        named.extend(row.get::<_, Option<i64>>(1)?);
        named.extend(row.get::<_, Option<i64>>(2)?);
        Ok(())
    })?;
    Ok(named)
}

struct PatternProof<'a> {
    connection: &'a Connection,
    courses: &'a Courses,
    departures: Departures<'a>,
    in_transfers: HashSet<i64>,
}

impl PatternProof<'_> {
    fn check(&mut self, pattern: &Pattern, runs: &[Run]) -> Proved {
        let pattern_no = pattern.pattern_no;
        let calls = self.courses.digest(&Call::pack(&pattern.calls));
        let mut profiles = Vec::with_capacity(runs.len());
        for run in runs {
            let course = self.departures.tick_off(run)?;
            let only_trip = self.in_transfers.get(&run.trip_no).copied();
            require!(
                course.route_no == pattern.route_no
                    && course.service_no == pattern.service_no
                    && only_trip == pattern.trip_no,
                "gtfs_patterns",
                "the route, service or trip of pattern {pattern_no} is not what gtfs_trips and gtfs_transfers \
                 give for run {}",
                run.run_no
            );
            require!(
                course.calls == calls,
                "gtfs_patterns",
                "calls of pattern {pattern_no} is not what gtfs_stop_times gives for run {}",
                run.run_no
            );
            profiles.push(course.profile);
        }
        require!(
            runs.first().map(|run| run.start_s) == Some(pattern.start_s)
                && runs.last().map(|run| run.end_s) == Some(pattern.end_s),
            "gtfs_patterns",
            "pattern {pattern_no} does not start and end as its rows in gtfs_runs do"
        );

        let times = self.cached_times(pattern, runs.len())?;
        let digest = |profile: &Vec<i32>| self.courses.digest(profile);
        let cached_profiles: Vec<u64> = times.profiles.iter().map(digest).collect();
        for ((run, profile), cached) in runs.iter().zip(profiles).zip(&times.runs) {
            require!(
                i64::from(cached.start_s) == run.start_s
                    && cached_profiles[cached.profile] == profile,
                "gtfs_pattern_times",
                "the times of run {} are not what gtfs_stop_times gives",
                run.run_no
            );
        }
        require!(
            !has_overtaking(&times),
            "gtfs_patterns",
            "a run of pattern {pattern_no} overtakes another"
        );
        Ok(())
    }

    fn cached_times(&self, pattern: &Pattern, run_count: usize) -> Proved<UnpackedTimes> {
        let query = "SELECT packed FROM gtfs_pattern_times WHERE pattern_no = ?";
        let mut statement = self.connection.prepare_cached(query)?;
        let times = statement.query_row([pattern.pattern_no], |row| {
            let bytes = row.get_ref(0)?.as_blob()?;
            Ok(UnpackedTimes::read(bytes, run_count, pattern.calls.len()))
        });
        match times {
            Ok(Some(times)) => Ok(times),
            _ => mismatch!(
                "gtfs_pattern_times",
                "the times of pattern {} are missing or cannot be read",
                pattern.pattern_no
            ),
        }
    }
}

/// A journey search finds the next run at a stop by binary search, so none may be earlier than the one before it.
fn has_overtaking(times: &UnpackedTimes) -> bool {
    let mut gains = HashMap::<[usize; 2], i64>::default();
    let overtakes = |[ahead, behind]: &[CachedRun; 2]| {
        let pair = [ahead.profile, behind.profile];
        let most_gained_s = gains.entry(pair).or_insert_with(|| {
            let [ahead, behind] = pair.map(|place| &times.profiles[place]);
            let gained = |(&ahead, &behind)| i64::from(ahead) - i64::from(behind);
            ahead.iter().zip(behind).map(gained).max().unwrap_or(0)
        });
        *most_gained_s > i64::from(behind.start_s) - i64::from(ahead.start_s)
    };
    times.runs.array_windows().any(overtakes)
}

/// No two rows have one key, so if each is right and their number is, none is missing.
fn check_pattern_stops(connection: &Connection, patterns: &[Pattern]) -> Proved {
    const TABLE: &str = "gtfs_pattern_stops";
    let mut row_count = 0;
    let columns = "stop_no, pattern_no, position, can_board, can_alight";
    each_row(connection, TABLE, columns, |row| {
        let pattern_no = row.get(1)?;
        let position: usize = row.get(2)?;
        let stated: [i64; 3] = [row.get(0)?, row.get(3)?, row.get(4)?];
        let pattern = patterns.get(place_of(pattern_no));
        let call = pattern.and_then(|pattern| pattern.calls.get(position));
        let as_row = |call: &Call| {
            [
                call.stop_no(),
                call.can_board().into(),
                call.can_alight().into(),
            ]
            .map(i64::from)
        };
        require!(
            call.map(as_row) == Some(stated),
            TABLE,
            "position {position} of pattern {pattern_no} is not what gtfs_stop_times gives"
        );
        row_count += 1;
        Ok(())
    })?;
    let call_count: usize = patterns.iter().map(|pattern| pattern.calls.len()).sum();
    require!(
        row_count == call_count,
        TABLE,
        "a stop of a pattern is missing"
    );
    Ok(())
}
