//! Tries a draft on the current folder, or gives a text to start one from. Neither writes anything there.

use std::path::{MAIN_SEPARATOR, Path};

use super::history::Store;
use super::listing::{Hashes, Listing};
use super::notices::names;
use super::proposal::Trial;
use super::revision::{Reach, Revision};
use super::sealing::ingest;
use super::settings::{Flags, Settings};
use crate::error::{Error, Result, fail};
use crate::ingest::folder::files::{APPROVED, Found};
use crate::ingest::folder::kind::{Kind, Rule, recognise};
use crate::ingest::folder::survey::Survey;
use crate::ingest::layouts::Layouts;
use crate::ingest::read::input::Input;
use crate::model::day::DateRange;
use crate::model::words::{count, quoted};
use crate::store::dataset::Dataset;
use crate::store::source::SourceKind;

/// Seals the folder as if `text` had been approved under `name`, and compares that with the folder as it is.
pub fn try_draft(
    flags: &'static Flags,
    kind: Rule,
    name: &str,
    text: &str,
    hashes: Hashes,
) -> Result<Trial> {
    let scratch =
        tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
    let draft = Found {
        path: scratch.path().join(name),
        name: format!("{APPROVED}/{name}"),
    };
    std::fs::write(&draft.path, text).map_err(|error| Error::writing(&draft.path, error))?;
    let place = format!("{}{MAIN_SEPARATOR}", scratch.path().display());
    let outcome = compare(flags, kind, &draft, text, hashes);
    outcome.map_err(|error| Error::Failed(error.to_string().replace(&place, "")))
}

fn compare(
    flags: &'static Flags,
    kind: Rule,
    draft: &Found,
    text: &str,
    mut hashes: Hashes,
) -> Result<Trial> {
    // Or a table of trips, called a look-up, would be sealed as evidence.
    if !matches!(recognise(&draft.path, &Layouts::new(&Default::default(), &[])), Kind::Rule(found) if found == kind)
    {
        fail!("it is not of the kind {kind}. Call again with no text, for an example.");
    }
    let folder = Path::new(".");
    let store = Store::of(folder);
    let mut history = store.history();
    let mut settings = Settings::of(folder, flags)?;
    let listing = Listing::of(folder, &settings, &mut hashes)?;
    listing.note_arrivals(&mut history.seen, true);
    let is_current = |number| {
        history
            .current
            .iter()
            .any(|own| own.is_of(&listing.inputs, Some(number)))
    };
    let old = match store.newest().filter(|(number, _)| is_current(*number)) {
        Some((_, path)) => Some(Dataset::open(&path)?),
        None => {
            let target = draft.path.with_file_name("old.db");
            ingest(&listing.in_order(&history.seen), &settings, &target)
                .ok()
                .map(|(data, _)| data)
        }
    };

    if kind == Rule::Settings {
        let named = settings.named.len();
        settings.add_text(folder, "the draft", text)?;
        if settings.named.len() > named {
            fail!(
                "a proposed setting cannot name a file. Propose what the file holds, or have the user put it in the folder."
            );
        }
    }
    let mut files = Listing::of(folder, &settings, &mut hashes)?.in_order(&history.seen);
    files.push(draft.clone());
    let (new, unused) = ingest(&files, &settings, &draft.path.with_file_name("new.db"))?;
    if let Some(fault) = unused.faults.iter().find(|fault| fault.name == draft.name) {
        fail!("{}", fault.cause);
    }
    let is_it = |name: &str| draft.path.file_name().is_some_and(|own| own == name);
    let mut as_sealed = new.sources.iter().filter(|source| is_it(&source.name));
    if ![Rule::Settings, Rule::Profile].contains(&kind)
        && as_sealed.all(|source| source.kind == SourceKind::Trips)
    {
        fail!("the folder would not read it as {kind}. Call again with no text, for an example.");
    }
    if kind == Rule::Profile && new.sources.iter().all(|source| source.profile != text) {
        let cause = unused.faults.iter().find(|fault| fault.may_hold_trips);
        fail!(
            "no file in the folder can be read by it. {}",
            cause.map_or("", |fault| &fault.cause)
        );
    }

    let Some(old) = old else {
        let rows = count(new.sealed.meta.count("rows_read"), "row");
        let dates = new
            .sealed
            .meta
            .dates()
            .map(|dates| format!(" of {dates}"))
            .unwrap_or_default();
        return Ok(Trial {
            in_words: format!(
                "The folder, which cannot be sealed now, is sealed with {rows}{dates}."
            ),
            changes: None,
        });
    };
    let reach = Reach {
        dates: None,
        revised: vec![DateRange::ALL],
        added_to: Vec::new(),
    };
    let changes = Revision::between(&old, &new, &reach)?;
    let mut in_words = changes.in_words();
    for (what, from, to) in [
        ("No longer set aside", &old, &new),
        ("Set aside because of it", &new, &old),
    ] {
        let only = from
            .set_aside
            .iter()
            .filter(|own| to.set_aside.iter().all(|other| other.name != own.name));
        let only = names(only.map(|file| file.name.as_str()));
        in_words.extend((!only.is_empty()).then(|| format!(" {what}: {only}.")));
    }
    for (replaced, _) in unused.replaced.iter().filter(|(_, by)| *by == draft.name) {
        in_words += &format!(" It replaces {}.", quoted(replaced));
    }
    Ok(Trial {
        in_words,
        changes: Some(changes),
    })
}

/// What it is, and the text.
pub fn to_start_from(
    flags: &'static Flags,
    kind: Rule,
    file: Option<&str>,
    hashes: Hashes,
) -> Result<(String, String)> {
    let example =
        |what: &str, text: &str| Ok((format!("This is an example of {what}."), text.into()));
    match kind {
        Rule::Profile => draft_profile(flags, file, hashes),
        Rule::Contract => match sealed_contracts()?.split_last() {
            None => example("a contract, as none is sealed", include_str!("contract.toml")),
            Some((latest, _)) => Ok((
                "This is the latest sealed contract. One that is approved with the same from date replaces it; to change \
                 terms from a later date, end this one with to, and propose another."
                    .into(),
                latest.clone(),
            )),
        },
        Rule::Settings => {
            let settings = flags.all.iter().filter(|flag| !flag.is_path);
            let all = String::from_iter(settings.map(|flag| format!("# {}\n", flag.as_setting())));
            example("each setting. describe_dataset gives those in force", &all)
        }
        Rule::Exception => example(
            "exceptions. Each needs a reason, an approver, and some of trip_ids, vehicle, route and dates",
            "trip_ids,vehicle,route,dates,reason,approver\n,,12,2026-06-17..2026-06-18,Bridge closed,Head of operations\n",
        ),
        Rule::Aliases => example(
            "aliases, for a route, a vehicle or a kept column",
            "column,alias,name\noperator,Gamma Travels,Gamma\n",
        ),
        Rule::Ledger => example(
            "a ledger. kind is paid, fine or credit, and date is any day of the period that it is for",
            "party,date,kind,amount,reason,approver\nAlpha,2026-06-30,paid,150000,June's fee,Accounts\n",
        ),
        Rule::Lookup => example(
            "a look-up, keyed by vehicle, route or date. from and to are optional",
            "vehicle,from,to,operator,depot\nBUS-0013,2026-06-01,,Alpha,North\n",
        ),
    }
}

fn sealed_contracts() -> Result<Vec<String>> {
    let Some((_, path)) = Store::of(Path::new(".")).newest() else {
        return Ok(Vec::new());
    };
    let data = Dataset::open(&path)?;
    let contracts = data.terms.iter().flat_map(|terms| terms.contracts());
    Ok(contracts.map(|contract| contract.text.clone()).collect())
}

/// `file` only chooses among those that were set aside, so it cannot lead anywhere else.
fn draft_profile(
    flags: &'static Flags,
    file: Option<&str>,
    mut hashes: Hashes,
) -> Result<(String, String)> {
    let folder = Path::new(".");
    let settings = Settings::of(folder, flags)?;
    let listing = Listing::of(folder, &settings, &mut hashes)?;
    let (mut request, mut survey) = (settings.request()?, Survey::default());
    survey.add(&listing.files, &mut request);
    let mut faults = survey.unused.faults;
    faults.extend(
        Store::of(folder)
            .history()
            .current
            .into_iter()
            .flat_map(|own| own.unused.faults),
    );
    let is_unread = |found: &&Found| {
        faults
            .iter()
            .any(|fault| fault.may_hold_trips && fault.name == found.name)
            || (file.is_some() && survey.unused.unread.contains(&found.name))
    };
    let unread = Vec::from_iter(
        listing
            .files
            .iter()
            .filter(is_unread)
            .filter(|found| found.path.is_file()),
    );
    let Some(found) = unread
        .iter()
        .find(|found| file.is_none_or(|file| file == found.name))
    else {
        match names(unread.iter().map(|found| found.name.as_str())) {
            all if all.is_empty() => fail!("no file in the folder waits for a profile."),
            all => fail!("file accepts one that could not be read: {all}."),
        }
    };
    request.read.profile = None;
    let about = format!(
        "This is a first draft of a profile for {}. Check each column with the user, and then propose it.",
        quoted(&found.name)
    );
    Ok((
        about,
        request.read.starter_profile(&Input::open(&found.path)?)?,
    ))
}
