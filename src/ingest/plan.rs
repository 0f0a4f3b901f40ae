//! What goes into a sealed file, from what the user asked for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Result, fail, misuse};
use crate::ingest::contract::ContractFile;
use crate::ingest::export_order;
use crate::ingest::gtfs;
use crate::ingest::kept;
use crate::ingest::layout::profile::Profile;
use crate::ingest::layouts::Layouts;
use crate::ingest::options::{ReadOptions, Sheets};
use crate::ingest::parse::status;
use crate::ingest::part::{Part, sealed_options};
use crate::ingest::read::input::Input;
use crate::ingest::realtime::derive::Realtime;
use crate::ingest::realtime::files::Archive;
use crate::ingest::settings::Settings;
use crate::ingest::settled::Settled;
use crate::model::capability::{ARCHIVE, DERIVED};
use crate::model::day::Day;
use crate::model::policy::{Policy, Treatment};
use crate::model::words::{list, quoted};
use crate::store::contract::Sourced;
use crate::store::contract::bind::sealed_contracts;
use crate::store::open::{Sealed, is_sqlite};
use crate::store::set_aside::SetAside;
use crate::store::source::{Source, SourceKind};

#[derive(Default)]
pub struct Plan {
    pub parts: Vec<Part>,
    pub earlier: Option<Sealed>,
    pub policy: Policy,
    /// It comes from a user, who can be asked what was meant, and not from a file that is being derived again.
    pub is_asked_for: bool,
    pub is_order_known: bool,
    pub export_date: Option<Day>,
    pub provider: Option<String>,
    pub license: Option<String>,
    pub feed_license: Option<String>,
    /// Of the GTFS reference that an earlier file's feed was checked against.
    pub feed_revision: Option<String>,
    pub set_aside: Vec<SetAside>,
}

/// The arguments of `ingest`.
#[derive(Default)]
pub struct Request {
    /// Exports, and at most one earlier sealed file.
    pub files: Vec<PathBuf>,
    /// Those of them that were found in a folder, each with the subfolder that it is in.
    pub subfolders: BTreeMap<PathBuf, Option<String>>,
    /// The files are in the order in which a folder saw them, so their names raise no doubt about it.
    pub is_order_known: bool,
    /// Beside that of `read`. Each is for the exports that it fits.
    pub other_profiles: Vec<Profile>,
    pub exceptions: Vec<PathBuf>,
    pub notes: Vec<PathBuf>,
    pub lookups: Vec<PathBuf>,
    pub aliases: Vec<PathBuf>,
    pub ledgers: Vec<PathBuf>,
    pub contracts: Vec<PathBuf>,
    /// Versions of one timetable.
    pub feeds: Vec<PathBuf>,
    /// Together they are one archive.
    pub realtime: Vec<PathBuf>,
    pub feed_license: Option<String>,
    pub read: ReadOptions,
    pub sheets: Sheets,
    pub settings: Settings,
    pub export_date: Option<Day>,
}

impl Plan {
    pub fn new(mut request: Request) -> Result<Self> {
        let (sealed, exports): (Vec<_>, Vec<_>) = request
            .files
            .iter()
            .cloned()
            .partition(|path| is_sqlite(path));
        let mut plan = match sealed.as_slice() {
            [] => Self::default(),
            [earlier] => Self::carrying(Sealed::verify(earlier)?)?,
            _ => misuse!(
                "only one earlier sealed file can be built on. Give the other's exports instead."
            ),
        };
        let has_exports = !exports.is_empty();
        let has_archive = !request.realtime.is_empty();
        let lookups = request
            .lookups
            .iter()
            .map(|path| Input::open(path))
            .collect::<Result<Vec<_>>>()?;
        for lookup in &lookups {
            kept::lookup::claim(lookup, &mut request.read.keep)?;
        }
        if !has_exports && request.read.keep.iter().any(|keep| !keep.is_inherited) {
            misuse!(
                "--keep applies to the exports that are named, and a sealed file no longer has \
                 their other columns. Ingest the exports again."
            );
        }
        if !has_exports && !request.read.status.is_empty() {
            misuse!("--status applies to the exports that are named. Ingest the exports again.");
        }
        plan.is_asked_for = true;
        plan.inherit_status_words(&mut request.read)?;
        plan.is_order_known = request.is_order_known;
        plan.apply_settings(&request, &[])?;
        let earlier_date = plan.export_date.filter(|_| !has_exports && !has_archive);
        plan.export_date = request.export_date.or(earlier_date);
        let mut of_archive = request.read.split_off_archive(has_exports, has_archive)?;
        let for_pings = request
            .other_profiles
            .iter()
            .rfind(|profile| profile.pings.is_some());
        of_archive.profile = of_archive.profile.or(for_pings.cloned());
        let carried = plan.parts.iter().filter_map(Part::carried);
        request
            .read
            .keep
            .extend(kept::from_sealed::choices(carried));

        plan.add_exports(&exports, &request)?;
        plan.add_side_files(&request, lookups)?;
        plan.add_contracts(&request.contracts)?;
        for path in &request.feeds {
            plan.add_feed(Input::open(path)?)?;
        }
        plan.feed_license = request.feed_license.or(plan.feed_license);
        plan.check_earlier_archives(has_exports, &request.feeds)?;
        if has_archive {
            plan.add_archive(Archive::open(&request.realtime)?, of_archive)?;
        }
        if plan.policy.unmeasured == Treatment::Against && plan.has_derived_trips() {
            misuse!(
                "--unmeasured against would count a gap in the archive against the buses. Choose apart or doubtful."
            );
        }
        if plan.parts.len() >= usize::from(u16::MAX) {
            fail!(
                "a sealed file holds at most {} sources. Join some exports into one.",
                u16::MAX - 1
            );
        }
        Ok(plan)
    }

    /// Flags win over the settings of a profile or of `others`, and those over an earlier file's.
    fn apply_settings(&mut self, request: &Request, others: &[&Profile]) -> Result<()> {
        let inherited = self.policy.rows;
        let of_profile = request
            .read
            .profile
            .iter()
            .chain(others.iter().copied())
            .map(|profile| &profile.settings);
        for settings in of_profile.chain([&request.settings]) {
            settings.apply(&mut self.policy)?;
            self.provider = settings.provider.clone().or(self.provider.take());
            self.license = settings.license.clone().or(self.license.take());
        }
        if let Some(earlier) = &self.earlier
            && earlier.meta.count("rows_read") > 0
            && self.policy.rows != inherited
        {
            fail!(
                "the rows of {} were judged under another --timezone, --max-delay or --odd-offset. \
                 To change those, ingest its exports again in its place.",
                earlier.path.display()
            );
        }
        Ok(())
    }

    /// A word keeps the meaning that it was last given.
    fn inherit_status_words(&self, read: &mut ReadOptions) -> Result<()> {
        let carried = self.parts.iter().rev().filter_map(Part::carried);
        for source in carried.filter(|source| source.kind == SourceKind::Trips) {
            for (word, meaning) in sealed_options(source)?.status {
                if read
                    .status
                    .keys()
                    .all(|given| status::key(given) != status::key(&word))
                {
                    read.status.insert(word, meaning);
                }
            }
        }
        Ok(())
    }

    /// Stops where the order of the exports, or an exception, may not be what the user meant.
    pub fn check_intent(&self, settled: &Settled) -> Result<()> {
        if !self.is_asked_for {
            return Ok(());
        }
        let name = |(id, part): (u16, &Part)| match part {
            Part::Export(input, _) if !self.is_order_known => Some((id, input.name.clone())),
            _ => None,
        };
        let names = (1..).zip(&self.parts).filter_map(name).collect();
        export_order::check(
            &names,
            &settled.ledger.rows,
            &settled.resolution.corrections,
        )?;
        settled.coverage.check_ids_have_dates(&settled.ledger)?;
        settled.coverage.check_ids_have_routes(&settled.ledger)
    }

    fn add_exports(&mut self, paths: &[PathBuf], request: &Request) -> Result<()> {
        let files = paths
            .iter()
            .map(|path| Input::open(path))
            .collect::<Result<Vec<_>>>()?;
        let readings = Layouts::new(&request.read, &request.other_profiles).for_each(&files);
        let is_used = |profile: &&Profile| {
            let mut used = readings.iter().flat_map(|reading| &reading.profile);
            used.any(|used| used.text == profile.text)
        };
        self.apply_profiles(
            request,
            request.other_profiles.iter().filter(is_used).collect(),
        )?;
        for (file, mut reading) in files.into_iter().zip(readings) {
            reading.folder = request.subfolders.get(&file.path).cloned().flatten();
            reading.subfolders = reading.subfolders.filter(|_| reading.folder.is_some());
            for (input, options) in reading.for_each_of(&request.sheets, file)? {
                self.parts.push(Part::Export(input, options.into()));
            }
        }
        Ok(())
    }

    /// A file has one set of rules, so its profiles must agree on any that no flag gives.
    fn apply_profiles<'a>(
        &mut self,
        request: &'a Request,
        mut others: Vec<&'a Profile>,
    ) -> Result<()> {
        self.apply_settings(request, &others)?;
        let one_way = self.policy;
        others.reverse();
        others.extend(&request.read.profile);
        self.apply_settings(request, &others)?;
        if self.policy != one_way {
            fail!(
                "the [settings] of the profiles {} differ, and one sealed file has one set of rules. Give the one that \
                 is meant as a flag, such as --timezone.",
                list(others.iter().map(|profile| quoted(&profile.name)), 5)
            );
        }
        Ok(())
    }

    /// Exceptions, notes, look-ups, ledgers and aliases. Each of the last three replaces an earlier one of its name.
    fn add_side_files(&mut self, request: &Request, lookups: Vec<Input>) -> Result<()> {
        let options = || Box::new(request.read.clone());
        for path in &request.exceptions {
            self.parts
                .push(Part::Exceptions(Input::open(path)?, options()));
        }
        for path in &request.notes {
            self.parts.push(Part::Notes(Input::open(path)?));
        }
        for input in lookups {
            let name = input.name.clone();
            self.put(Part::Lookup(input, options()), |source| {
                source.kind == SourceKind::Lookup && source.name == name
            });
        }
        for path in &request.ledgers {
            let input = Input::open(path)?;
            let name = input.name.clone();
            self.put(Part::Ledger(input, options()), |source| {
                source.kind == SourceKind::Ledger && source.name == name
            });
        }
        for path in &request.aliases {
            let input = Input::open(path)?;
            let name = input.name.clone();
            self.put(Part::Aliases(input), |source| {
                source.kind == SourceKind::Aliases && source.name == name
            });
        }
        Ok(())
    }

    /// Each replaces an earlier one that starts on the same date.
    fn add_contracts(&mut self, paths: &[PathBuf]) -> Result<()> {
        let carried = self.earlier_contracts()?;
        for path in paths {
            let file = ContractFile::read(Input::open(path)?)?;
            let old = carried
                .iter()
                .find(|old| old.contract.from == file.contract.from);
            self.put(Part::Contract(file.into()), |source| {
                old.is_some_and(|old| old.source_id == source.id)
            });
        }
        Ok(())
    }

    /// A new feed does not inherit the old one's licence.
    fn add_feed(&mut self, feed: Input) -> Result<()> {
        let is_feed = |source: &Source| source.kind == SourceKind::Gtfs;
        let carried = self.parts.iter().filter_map(Part::carried);
        let replaces = match (
            &Vec::from_iter(carried.filter(|source| is_feed(source)))[..],
            &self.earlier,
        ) {
            ([], _) | (_, None) => false,
            ([_], Some(earlier)) => gtfs::versions::replaces(&feed, &earlier.meta)?,
            (several, _) => {
                let sha256 = gtfs::folder_digest(&feed)?.sha256;
                if several.iter().any(|source| source.sha256 == sha256) {
                    return Ok(());
                }
                false
            }
        };
        self.put(Part::Feed(feed), |source| replaces && is_feed(source));
        self.feed_license = None;
        self.feed_revision = None;
        Ok(())
    }

    fn add_archive(&mut self, archive: Archive, options: ReadOptions) -> Result<()> {
        let has_feed = self.parts.iter().any(|part| match part {
            Part::Carried(source) => source.kind == SourceKind::Gtfs,
            _ => matches!(part, Part::Feed(_)),
        });
        if !has_feed {
            misuse!("--realtime needs the timetable that the buses ran to. Add --gtfs FEED.");
        }
        let is_witness = self.parts.iter().any(|part| match part {
            Part::Carried(source) => {
                source.kind == SourceKind::Trips && source.notes().archive.is_none()
            }
            _ => matches!(part, Part::Export(..)),
        });
        self.parts.push(Part::Archive(
            Realtime {
                archive,
                options,
                is_witness,
            }
            .into(),
        ));
        Ok(())
    }

    fn has_derived_trips(&self) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Archive(realtime) => !realtime.is_witness,
            Part::Carried(source) => {
                source.kind == SourceKind::Trips && source.notes().archive.is_some()
            }
            _ => false,
        })
    }

    /// What an archive showed rests on the timetable, and on whether there was an export.
    fn check_earlier_archives(&self, adds_export: bool, feeds: &[PathBuf]) -> Result<()> {
        let Some(earlier) = self
            .earlier
            .as_ref()
            .filter(|earlier| earlier.meta.capabilities().has(ARCHIVE))
        else {
            return Ok(());
        };
        let path = earlier.path.display();
        if adds_export && earlier.meta.capabilities().has(DERIVED) {
            fail!(
                "the trips of {path} were derived from a realtime archive, so an export would repeat them. Ingest the \
                 export with --gtfs and --realtime in its place, and the archive will be a witness."
            );
        }
        let sealed = Source::read_all(&earlier.connect()?)?;
        for feed in feeds {
            let sha256 = gtfs::folder_digest(&Input::open(feed)?)?.sha256;
            if sealed.iter().all(|source| source.sha256 != sha256) {
                fail!(
                    "{path} holds a realtime archive that was read against its own timetable, which therefore cannot be \
                     replaced or added to. Start a new file for {}.",
                    feed.display()
                );
            }
        }
        Ok(())
    }

    /// Adds `part`, in place of any source of the earlier file that it `replaces`.
    fn put(&mut self, part: Part, replaces: impl Fn(&Source) -> bool) {
        match self
            .parts
            .iter_mut()
            .find(|old| old.carried().is_some_and(&replaces))
        {
            Some(old) => *old = part,
            None => self.parts.push(part),
        }
    }

    fn earlier_contracts(&self) -> Result<Vec<Sourced>> {
        let Some(earlier) = &self.earlier else {
            return Ok(Vec::new());
        };
        let connection = earlier.connect()?;
        sealed_contracts(&connection, &Source::read_all(&connection)?)
    }

    /// Those that are carried over, and the new ones.
    pub fn contracts(&self) -> Result<Vec<Sourced>> {
        let mut carried = self.earlier_contracts()?;
        let mut all = Vec::new();
        for (source_id, part) in (1..).zip(&self.parts) {
            match part {
                Part::Contract(file) => all.push(Sourced {
                    source_id,
                    contract: file.contract.clone(),
                }),
                Part::Carried(_) => {
                    all.extend(carried.extract_if(.., |old| old.source_id == source_id))
                }
                _ => {}
            }
        }
        Ok(all)
    }

    /// A plan that would seal the same file again.
    pub fn carrying(earlier: Sealed) -> Result<Self> {
        let meta = &earlier.meta;
        let mut policy = earlier.policy()?;
        if meta.text("cancelled").is_none() {
            policy.cancelled = Policy::default().cancelled;
        }
        Ok(Self {
            parts: Source::read_all(&earlier.connect()?)?
                .into_iter()
                .map(Part::Carried)
                .collect(),
            policy,
            export_date: meta
                .day("export_date")
                .filter(|_| meta.parsed("export_date_inferred") == Some(false)),
            provider: meta.text("provider").map(Into::into),
            license: meta.text("license").map(Into::into),
            feed_license: meta.text("feed_license").map(Into::into),
            feed_revision: meta.text("feed_spec_revision").map(Into::into),
            set_aside: SetAside::read_all(meta)?,
            earlier: Some(earlier),
            is_asked_for: false,
            is_order_known: false,
        })
    }

    /// Every file that will be read, and each archive's folders.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let inputs = self.parts.iter().flat_map(|part| match part {
            Part::Feed(input) => gtfs::paths(input),
            Part::Archive(realtime) => realtime.archive.paths.clone(),
            _ => Vec::from_iter(part.path().map(Path::to_owned)),
        });
        let profiles = self.parts.iter().filter_map(|part| match part {
            Part::Export(_, options) => options.profile.as_ref()?.path.clone(),
            Part::Archive(realtime) => realtime.options.profile.as_ref()?.path.clone(),
            _ => None,
        });
        inputs
            .chain(profiles)
            .chain(self.earlier.iter().map(|earlier| earlier.path.clone()))
    }
}
