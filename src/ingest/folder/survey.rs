//! Puts a folder's files into a request, and sets aside those that would stop the rest from being sealed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::covered_dates::covered_dates;
use super::files::Found;
use super::kind::{self, Kind, Rule};
use super::unused::{Fault, Unused};
use crate::error::{Error, Result, fail};
use crate::ingest::contract::ContractFile;
use crate::ingest::intake::Intake;
use crate::ingest::layout::profile::Profile;
use crate::ingest::layouts::Layouts;
use crate::ingest::options::ReadOptions;
use crate::ingest::part::Part;
use crate::ingest::plan::{Plan, Request};
use crate::ingest::read::input::Input;
use crate::ingest::{Progress, gtfs};
use crate::model::day::Day;
use crate::store::set_aside::SetAside;

#[derive(Default)]
pub struct Survey {
    pub unused: Unused,
    /// The files that were taken for what they hold, with their names. One that a flag names is never set aside.
    taken: BTreeMap<PathBuf, String>,
    set_aside: Vec<SetAside>,
    /// The latest for each first date.
    contracts: BTreeMap<Option<Day>, Found>,
    timetables: Vec<Found>,
    archive: Vec<Found>,
    reading: ReadOptions,
    has_folder: bool,
}

/// The folder of text files that `file` is one of, if that is a timetable.
pub fn timetable_around(file: &Found) -> Option<Found> {
    let folder = file.path.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    (file.name.ends_with(".txt") && gtfs::is_feed_folder(folder)).then(|| Found {
        path: folder.to_owned(),
        name: file
            .name
            .rsplit_once('/')
            .map_or(".", |(folder, _)| folder)
            .into(),
    })
}

impl Survey {
    /// Adds one folder's `files`, the earliest first, after whatever the `request` has.
    pub fn add(&mut self, files: &[Found], request: &mut Request) {
        self.has_folder = true;
        self.reading = request.read.clone();
        // The profiles come first, as they tell what is an export.
        let is_profile = |file: &&Found| {
            file.is_approved() && kind::toml_rule(&file.path) == Some(Rule::Profile)
        };
        for file in files.iter().filter(is_profile) {
            match Profile::load(&file.path.to_string_lossy()) {
                Ok(profile) => request.other_profiles.push(profile),
                Err(error) => self.put_aside(file, false, error),
            }
        }
        let layouts = Layouts::new(&request.read, &request.other_profiles);
        for file in files {
            if let Some(name) = file.evicted() {
                self.add_evicted(name, file);
            } else if let Some(feed) = timetable_around(file) {
                self.timetables.retain(|other| other.path != feed.path);
                self.timetables.push(feed);
            } else {
                self.add_file(file, kind::recognise(&file.path, &layouts), request);
            }
        }
    }

    fn add_evicted(&mut self, name: String, placeholder: &Found) {
        let path = placeholder
            .path
            .with_file_name(name.rsplit('/').next().unwrap_or_default());
        if path.exists() {
            return;
        }
        let may_hold_trips = kind::is_named_like_an_export(Path::new(&name));
        if !may_hold_trips && !placeholder.is_approved() {
            return self.unused.unread.push(name);
        }
        let cause = Error::Failed(format!(
            "{name}: it is in iCloud, and not on this computer. In the Finder, choose Keep Downloaded for the folder."
        ));
        self.put_aside(&Found { path, name }, may_hold_trips, cause);
    }

    fn add_file(&mut self, file: &Found, kind: Kind, request: &mut Request) {
        let Found { path, name } = file.clone();
        let list = match kind {
            Kind::Export => {
                request
                    .subfolders
                    .insert(path.clone(), file.subfolder().map(Into::into));
                &mut request.files
            }
            Kind::Unreadable(cause) => return self.put_aside(file, true, cause),
            Kind::Timetable => return self.timetables.push(file.clone()),
            Kind::Archive => return self.archive.push(file.clone()),
            Kind::Output => return self.unused.outputs.push(name),
            Kind::Other => return self.unused.unread.push(name),
            Kind::Rule(rule) if !file.is_approved() => {
                return self.unused.waiting.push((name, rule));
            }
            Kind::Rule(Rule::Settings | Rule::Profile) => return,
            Kind::Rule(Rule::Contract) => return self.add_contract(file),
            Kind::Claims | Kind::Rule(Rule::Exception) => &mut request.exceptions,
            Kind::Rule(Rule::Aliases) => &mut request.aliases,
            Kind::Rule(Rule::Lookup) => &mut request.lookups,
            Kind::Rule(Rule::Ledger) => &mut request.ledgers,
        };
        list.push(path.clone());
        self.taken.insert(path, name);
    }

    /// It replaces an earlier one that starts on the same date.
    fn add_contract(&mut self, file: &Found) {
        match Input::open(&file.path).and_then(ContractFile::read) {
            Ok(read) => {
                let old = self.contracts.insert(read.contract.from, file.clone());
                self.unused
                    .replaced
                    .extend(old.map(|old| (old.name, file.name.clone())));
            }
            Err(cause) => self.put_aside(file, false, cause),
        }
    }

    fn take(&mut self, file: Found) -> PathBuf {
        self.taken.insert(file.path.clone(), file.name);
        file.path
    }

    fn put_aside(&mut self, file: &Found, may_hold_trips: bool, cause: Error) {
        let digest = Input::open(&file.path).and_then(|input| input.digest());
        self.set_aside.push(SetAside {
            name: file.name.clone(),
            sha256: digest.ok().map(|digest| digest.sha256),
            dates: match may_hold_trips {
                true => covered_dates(&file.path, &self.reading),
                false => None,
            },
            may_hold_trips,
        });
        self.unused.faults.push(Fault {
            name: file.name.clone(),
            cause: cause.to_string(),
            may_hold_trips,
        });
    }

    /// Once every folder has been added.
    pub fn plan(&mut self, mut request: Request) -> Result<Plan> {
        if !self.has_folder {
            return Plan::new(request);
        }
        for contract in std::mem::take(&mut self.contracts).into_values() {
            request.contracts.push(self.take(contract));
        }
        // A timetable that is named is the only one.
        let named = request.feeds.first().map(|feed| feed.display().to_string());
        for feed in std::mem::take(&mut self.timetables) {
            match &named {
                Some(named) => self.unused.replaced.push((feed.name, named.clone())),
                None => request.feeds.push(self.take(feed)),
            }
        }
        let archive = std::mem::take(&mut self.archive);
        match archive.first() {
            Some(first) if request.feeds.is_empty() => {
                let cause = format!(
                    "{}: a realtime archive needs the timetable that the buses ran to. Put that in the folder too.",
                    first.name
                );
                self.put_aside(first, false, Error::Failed(cause));
            }
            _ => request.realtime.extend(Vec::from_iter(
                archive.into_iter().map(|file| self.take(file)),
            )),
        }
        if request.files.is_empty() && request.feeds.is_empty() {
            return Err(self.nothing_to_seal());
        }
        Plan::new(request)
    }

    fn nothing_to_seal(&self) -> Error {
        let faults = self.unused.faults.iter();
        Error::Failed(match faults.rev().max_by_key(|fault| fault.may_hold_trips) {
            Some(fault) => fault.cause.clone(),
            None if self.unused.outputs.is_empty() => {
                "the folder holds no export. Put one in it, such as a .csv or .xlsx file of trips.".into()
            }
            None => "the folder holds no export but what tripseal wrote. Put the operator's own in it.".into(),
        })
    }

    /// Tries `seal` on the `plan`, and again without each file that stops it.
    pub fn seal<T>(
        &mut self,
        plan: &mut Plan,
        progress: Progress<'_>,
        seal: impl Fn(&Plan) -> Result<T>,
    ) -> Result<T> {
        let mut carried = std::mem::take(&mut plan.set_aside);
        carried.retain(|old| {
            self.set_aside.iter().all(|new| new.name != old.name) && !is_given(plan, old)
        });
        let mut are_exports_tried = self.taken.is_empty();
        loop {
            plan.set_aside = [&carried[..], &self.set_aside].concat();
            let error = match seal(plan) {
                Err(error) => error,
                sealed => return sealed,
            };
            let mut faults = Vec::new();
            if !std::mem::replace(&mut are_exports_tried, true) {
                faults = faulty_exports(plan, progress);
            }
            if let Error::InSource { source_id, .. } = error
                && faults.is_empty()
            {
                faults.push((usize::from(source_id) - 1, error.clone()));
            }
            if faults.is_empty() {
                return Err(error);
            }
            self.drop_parts(plan, faults)?;
        }
    }

    /// `faults` are by place in the plan.
    fn drop_parts(&mut self, plan: &mut Plan, faults: Vec<(usize, Error)>) -> Result<()> {
        let mut dropped = Vec::new();
        let (mut drops_export, mut drops_timetable) = (false, false);
        for (place, cause) in faults {
            let part = plan.parts.get(place);
            let path = part
                .and_then(Part::path)
                .map(Path::to_owned)
                .unwrap_or_default();
            if dropped.contains(&path) {
                continue;
            }
            // A source from an earlier sealed file must keep its place.
            let moves_carried = plan
                .parts
                .iter()
                .skip(place)
                .any(|part| part.path().is_none());
            let Some(name) = self.taken.remove(&path).filter(|_| !moves_carried) else {
                return Err(cause);
            };
            let is_export = matches!(part, Some(Part::Export(..)));
            drops_export |= is_export;
            drops_timetable |= matches!(part, Some(Part::Feed(_)));
            dropped.push(path.clone());
            self.put_aside(&Found { path, name }, is_export, cause);
        }
        plan.parts.retain(|part| {
            let is_dropped = part
                .path()
                .is_some_and(|path| dropped.iter().any(|other| other == path));
            let is_stranded = drops_timetable && matches!(part, Part::Archive(_));
            !is_dropped && !is_stranded
        });
        let has_trips = |part: &Part| matches!(part, Part::Export(..) | Part::Carried(_));
        let has_timetable =
            !drops_export && plan.parts.iter().any(|part| matches!(part, Part::Feed(_)));
        if !plan.parts.iter().any(has_trips) && !has_timetable {
            fail!("{}", self.nothing_to_seal());
        }
        Ok(())
    }
}

/// All of them in one reading, so that a year of files with one fault does not take a year of attempts.
fn faulty_exports(plan: &Plan, progress: Progress<'_>) -> Vec<(usize, Error)> {
    let mut intake = Intake::new(plan.policy, progress);
    let faults = plan
        .parts
        .iter()
        .enumerate()
        .filter_map(|(place, part)| match part {
            Part::Export(input, options) => Some((place, intake.try_export(input, options).err()?)),
            _ => None,
        });
    faults.collect()
}

/// What an earlier sealed file set aside may be given now, as it was or mended.
fn is_given(plan: &Plan, file: &SetAside) -> bool {
    let mut inputs = plan
        .parts
        .iter()
        .filter_map(Part::path)
        .filter(|path| path.is_file())
        .flat_map(Input::open);
    inputs.any(|input| {
        file.name.rsplit('/').next() == Some(&input.name)
            || input
                .digest()
                .is_ok_and(|digest| Some(digest.sha256) == file.sha256)
    })
}
