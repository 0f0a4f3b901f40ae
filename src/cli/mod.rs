//! The terminal face: one short file for each command. Only this module knows clap.

mod ask;
mod bundle;
mod config;
mod csv;
mod diff;
mod document;
mod ending;
mod export;
mod first_look;
mod folder;
mod help;
mod ingest;
mod inspect;
mod options;
mod output;
mod pack;
mod page;
mod reading;
mod reference;
mod render;
mod report;
mod sample;
mod serve;
mod sign;
mod sources;
mod statement;
mod table;
mod terminal;
mod trips_csv;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, FromArgMatches, Subcommand, value_parser};

use self::ending::Ending;
use self::terminal::Terminal;
use crate::error::{Error, Result};
use crate::folder::{get_history, process};
use crate::model::flag::RULES_VERSION;
use crate::model::zone::tzdb_version;
use crate::questions::tools::TOOLS;
use crate::store::schema::FORMAT_VERSION;

#[derive(Subcommand)]
enum Job {
    Ingest(ingest::Ingest),
    Inspect(inspect::Inspect),
    Serve(serve::Serve),
    Verify(verify::Verify),
    Sign(sign::Sign),
    Diff(diff::Diff),
    Document(document::Document),
    Report(report::Report),
    Export(export::Export),
    Pack(pack::Pack),
    Config(config::Config),
    Bundle(bundle::Bundle),
    Sample(sample::Sample),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  tripseal completions bash > ~/.local/share/bash-completion/completions/tripseal"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print a page of the generated reference
    #[command(hide = true)]
    Reference {
        page: reference::Page,
    },
    /// What serve --exports runs when its folder has changed
    #[command(hide = true, name = process::SUBCOMMAND)]
    SealThisFolder,
}

fn command() -> Command {
    let database = Arg::new("db")
        .long("db")
        .value_name("PATH")
        .value_parser(value_parser!(PathBuf))
        .env("TRIPSEAL_DB")
        .hide_env_values(true)
        .default_value("trips.db")
        .global(true)
        .display_order(900)
        .help("The sealed file");
    let command = Job::augment_subcommands(Command::new("tripseal"))
        .version(env!("CARGO_PKG_VERSION"))
        .long_version(format!(
            "{} (format {FORMAT_VERSION}, rules {RULES_VERSION}, time zones {})", env!("CARGO_PKG_VERSION"), tzdb_version()
        ))
        .about("Seals a trip export into an auditable SQLite file, and answers punctuality questions from it")
        .after_help(
            "Example:\n  tripseal sample\n  tripseal ingest trips.csv\n  tripseal route 12\n\n\
             Exit codes: 0 done, 1 failed, 2 bad usage, 3 refused, 4 seal broken.",
        )
        .max_term_width(110)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(database)
        .subcommands(TOOLS.iter().map(ask::command))
        .subcommand(ask::command(&get_history::TOOL).arg(folder::served_folder()));
    help::grouped(command)
}

/// Runs the `tripseal` command with this process's arguments.
pub fn run() -> ExitCode {
    let mut terminal = Terminal::new();
    // Windows's shells leave week*.csv for the program to expand.
    let outcome = dispatch(
        &command().get_matches_from(wild::args_os().map(ask::unflagged)),
        &mut terminal,
    )
    .and_then(|ending| terminal.finish().map(|()| ending));
    ExitCode::from(match outcome {
        Ok(ending) => ending as u8,
        Err(_) if terminal.is_closed() => 0,
        Err(error) => {
            terminal.report(&error);
            match error {
                Error::Failed(_) | Error::InSource { .. } => 1,
                Error::Usage(_) => 2,
                Error::SealBroken(_) => 4,
            }
        }
    })
}

fn dispatch(matches: &ArgMatches, terminal: &mut Terminal) -> Result<Ending> {
    let db = matches
        .get_one::<PathBuf>("db")
        .cloned()
        .unwrap_or_default();
    if let Some((name, matches)) = matches.subcommand()
        && let Some(tool) = TOOLS.iter().find(|tool| tool.command == name)
    {
        return ask::run(tool, matches, &db, terminal);
    }
    let is_db_named = matches.value_source("db") == Some(ValueSource::CommandLine);
    let flags = matches.subcommand().map_or(matches, |(_, flags)| flags);
    if matches.subcommand_name() == Some(get_history::TOOL.command) {
        let db = if is_db_named {
            db
        } else {
            folder::newest_file(flags)?
        };
        return ask::run(&get_history::TOOL, flags, &db, terminal);
    }
    let with_folders = |request| folder::with_folders(request, flags);
    match Job::from_arg_matches(matches).map_err(|error| Error::Usage(error.to_string()))? {
        Job::Ingest(job) => job.run(&db, &with_folders, terminal)?,
        Job::Inspect(job) => job.run(&with_folders, terminal)?,
        Job::Serve(job) => job.run(&db, is_db_named)?,
        Job::SealThisFolder => terminal.raw(&process::run_here(&folder::FLAGS)?),
        Job::Bundle(job) => job.run(terminal)?,
        Job::Verify(job) => return job.run(&db, terminal),
        Job::Sign(job) => job.run(&db, terminal)?,
        Job::Diff(job) => job.run(terminal)?,
        Job::Document(job) => return job.run(&db, terminal),
        Job::Report(job) => return job.run(&db, terminal),
        Job::Export(job) => return job.run(&db, terminal),
        Job::Pack(job) => return job.run(&db, terminal),
        Job::Config(job) => job.run(&db, terminal)?,
        Job::Sample(job) => job.run(terminal)?,
        Job::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "tripseal", &mut script);
            terminal.raw(&script);
        }
        Job::Reference { page } => terminal.raw(reference::page(page, command()).as_bytes()),
    }
    Ok(Ending::Done)
}
