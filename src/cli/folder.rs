//! Lends a folder `ingest`'s flags as its settings, and reads the folders on a command line.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::Resettable;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::ingest::Ingest;
use crate::error::{Error, Result, fail};
use crate::folder::history::{Store, files_as_seen};
use crate::folder::listing::files_to_recognise;
use crate::folder::settings::{Flag, Flags, Settings};
use crate::ingest::folder::survey::Survey;
use crate::ingest::plan::Request;
use crate::store::open::is_sqlite;

pub static FLAGS: LazyLock<Flags> = LazyLock::new(|| Flags {
    all: parser().get_arguments().filter_map(flag).collect(),
    check: |words| match parser().try_get_matches_from(words) {
        Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
            Err(in_a_sentence(&error))
        }
        _ => Ok(()),
    },
    request: |words| {
        let matches = parser().try_get_matches_from(words);
        let parsed = matches.and_then(|matches| Ingest::from_arg_matches(&matches));
        parsed
            .map_err(|error| {
                Error::Failed(format!("the folder's settings: {}", in_a_sentence(&error)))
            })?
            .request()
    },
});

/// The folder gives the exports, and perhaps the timetable, so nothing is required.
fn parser() -> Command {
    Ingest::augment_args(Command::new("ingest").no_binary_name(true))
        .mut_arg("files", |files| {
            files.required_unless_present(Resettable::Reset)
        })
        .mut_arg("gtfs_license", |license| {
            license.requires(Resettable::Reset)
        })
}

fn flag(argument: &Arg) -> Option<Flag> {
    let choices = argument.get_possible_values();
    let value_name = match Vec::from_iter(choices.iter().map(|choice| choice.get_name())) {
        none if none.is_empty() => argument
            .get_value_names()
            .into_iter()
            .flatten()
            .map(ToString::to_string)
            .collect(),
        choices => choices.join("\" or \""),
    };
    Some(Flag {
        name: argument.get_long().filter(|name| *name != "force")?.into(),
        aliases: argument
            .get_all_aliases()
            .into_iter()
            .flatten()
            .map(Into::into)
            .collect(),
        value_name: argument.get_action().takes_values().then_some(value_name),
        is_repeatable: matches!(argument.get_action(), ArgAction::Append),
        is_path: argument.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
    })
}

/// Without the usage and the pointer to --help, which are for a terminal.
fn in_a_sentence(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    let words = Vec::from_iter(cause.trim_start_matches("error:").split_whitespace());
    words.join(" ") + "."
}

/// `request` with what each folder among its files holds. `matches` are the flags that it came from, which win over a
/// folder's settings.
pub fn with_folders(request: Request, matches: &ArgMatches) -> Result<(Request, Survey)> {
    let mut survey = Survey::default();
    let folders = Vec::from_iter(request.files.iter().filter(|path| path.is_dir()));
    if folders.is_empty() {
        return Ok((request, survey));
    }
    let mut settings = Settings::new(&FLAGS);
    folders
        .into_iter()
        .try_for_each(|folder| settings.read(folder))?;
    for argument in parser().get_arguments() {
        let id = argument.get_id().as_str();
        if let Some(flag) = argument.get_long().and_then(|name| FLAGS.named(name))
            && let Ok(Some(values)) = matches.try_get_raw(id)
            && matches.value_source(id) == Some(ValueSource::CommandLine)
        {
            settings.add_flag(flag, values.map(OsString::from));
        }
    }
    // A file that is named beside its folder is read once, and where it is named.
    settings
        .named
        .extend(request.files.iter().filter(|path| !path.is_dir()).cloned());
    // An earlier output is no source. Anything else at --db is, so that it is never overwritten.
    let output = matches.get_one::<PathBuf>("db").filter(|db| is_sqlite(db));
    settings.named.extend(output.cloned());
    let mut whole = settings.request()?;
    for path in request.files {
        if !path.is_dir() {
            whole.files.push(path);
            continue;
        }
        let as_seen = files_as_seen(&path, &settings)?;
        whole.is_order_known |= as_seen.is_some();
        let files = as_seen.map_or_else(|| files_to_recognise(&path, &settings), Ok)?;
        survey.add(&files, &mut whole);
    }
    Ok((whole, survey))
}

const SERVED_FOLDER: &str = "FOLDER";

pub fn served_folder() -> Arg {
    let folder = Arg::new(SERVED_FOLDER).value_parser(clap::value_parser!(PathBuf));
    folder
        .default_value(".")
        .help("A folder that has been served with --exports")
}

pub fn newest_file(matches: &ArgMatches) -> Result<PathBuf> {
    let folder = matches
        .get_one::<PathBuf>(SERVED_FOLDER)
        .cloned()
        .unwrap_or_default();
    match Store::of(&folder).newest() {
        Some((_, path)) => Ok(path),
        None => fail!(
            "{} has no sealed file. Name a folder that `tripseal serve --exports` has served.",
            folder.display()
        ),
    }
}
