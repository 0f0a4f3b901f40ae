//! Each tool as a subcommand, built from its declaration.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use serde_json::Value;

use super::ending::Ending;
use super::export::timetable;
use super::options::conditions;
use super::output::{self, Replacing};
use super::sign::Signers;
use super::terminal::Terminal;
use super::{csv, render, statement, trips_csv};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::caveat::Pointer;
use crate::answer::checked_args::CheckedArgs;
use crate::answer::context::CallOptions;
use crate::answer::declaration::{Declaration, Object, Show};
use crate::answer::envelope::{Answer, Question};
use crate::answer::tool::Tool;
use crate::error::{Error, Result, misuse};
use crate::export::flat;
use crate::ingest::contract;
use crate::ingest::read::input::Input;
use crate::model::geo::Point;
use crate::questions::contract::statement::GetStatement;
use crate::questions::retime::propose::ProposeTimetable;
use crate::questions::run_sql;
use crate::questions::tools::caveat_in_commands;
use crate::questions::trips::benchmark;
use crate::questions::trips::break_down::DELAY;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;

fn lists(tool: &Declaration) -> Vec<&'static str> {
    tool.shows
        .iter()
        .filter_map(|show| {
            if let Show::List { path, .. } = show {
                Some(*path)
            } else {
                None
            }
        })
        .collect()
}

fn flag_id(argument: &Argument) -> String {
    format!("--{}", argument.flag())
}

fn forms(argument: &Argument) -> Vec<Arg> {
    let base = |id: String| {
        let choices = if let Kind::Choice(_) = argument.kind {
            format!(" It is {}.", argument.accepts())
        } else {
            String::new()
        };
        let arg = Arg::new(id).help(format!("{}{choices}", argument.full_help()));
        match argument.kind {
            Kind::Switch => arg.action(ArgAction::SetTrue),
            Kind::Document => arg.value_name("FILE"),
            Kind::List => arg.action(ArgAction::Append).value_name("NAME=VALUE"),
            _ => arg
                .value_name(argument.flag().to_uppercase().replace('-', "_"))
                .allow_negative_numbers(true),
        }
    };
    let long_name = argument.name.replace('_', "-");
    let mut flag = base(flag_id(argument)).long(argument.flag());
    if long_name != argument.flag() && long_name != "sql" {
        flag = flag.alias(long_name);
    }
    if argument.positional {
        vec![
            base(argument.name.to_uppercase()).conflicts_with(flag_id(argument)),
            flag.hide(true),
        ]
    } else {
        vec![flag.required(argument.required)]
    }
}

pub fn command(tool: &'static Tool) -> Command {
    let switch = |name: &'static str, help| {
        Arg::new(name)
            .long(name)
            .help(help)
            .help_heading("Output")
            .group("output")
    };
    let mut command = Signers::augment_args(Command::new(tool.command))
        .about(tool.title)
        .long_about(format!(
            "{}\n\n{} (The MCP tool is {}.)",
            tool.title, tool.description, tool.name
        ))
        .after_help(format!(
            "Example:\n  tripseal {} {}",
            tool.command, tool.example
        ))
        .args((tool.arguments)().iter().flat_map(forms))
        .arg(switch("json", "Print the tool's own answer").action(ArgAction::SetTrue));
    if tool.name != tool.command {
        command = command.alias(tool.name).alias(tool.name.replace('_', "-"));
    }
    if tool.name != run_sql::RunSql::TOOL.name {
        command = command.arg(
            switch(
                "sql",
                "Print a script that gives the same figures in the sqlite3 shell",
            )
            .action(ArgAction::SetTrue),
        );
    }
    if tool.name == benchmark::ScoreByStandard::TOOL.name {
        let standards = Arg::new("standards")
            .long("standards")
            .value_name("FILE")
            .env("TRIPSEAL_STANDARDS")
            .hide_env_values(true);
        command = command.arg(
            standards
                .value_parser(value_parser!(PathBuf))
                .help("More standards, in TOML"),
        );
    }
    if tool.name == GetStatement::TOOL.name {
        command = command.args(output::flags(statement::HELP));
    }
    if tool.name == ProposeTimetable::TOOL.name {
        command = command.args(output::flags(timetable::HELP));
    }
    if !lists(tool).is_empty() {
        let choices = PossibleValuesParser::new(
            lists(tool)
                .into_iter()
                .chain([FIRST_LIST])
                .map(|list| clap::builder::PossibleValue::new(list).hide(list == FIRST_LIST)),
        );
        let csv = switch(
            "csv",
            "Print all of a list as CSV: the one named, else the main one",
        );
        command = command.arg(
            csv.value_name("LIST")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value(FIRST_LIST)
                .value_parser(choices),
        );
    }
    command
}

const FIRST_LIST: &str = "main";

fn given(tool: &Tool, matches: &ArgMatches) -> Object {
    let text = |id: &str| {
        matches
            .try_get_one::<String>(id)
            .ok()
            .flatten()
            .map(|text| Value::from(text.as_str()))
    };
    let value = |argument: &Argument| match argument.kind {
        Kind::Switch => matches
            .get_flag(&flag_id(argument))
            .then_some(Value::Bool(true)),
        Kind::List => matches
            .get_many::<String>(&flag_id(argument))
            .map(|words| words.cloned().collect()),
        _ => text(&flag_id(argument)).or_else(|| text(&argument.name.to_uppercase())),
    };
    (tool.arguments)()
        .iter()
        .filter_map(|argument| Some((argument.name.to_owned(), value(argument)?)))
        .collect()
}

/// Puts each file's text in place of its name, and gives the names. An answer's own command has the text already.
fn read_documents(tool: &Tool, given: &mut Object) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for argument in (tool.arguments)()
        .iter()
        .filter(|argument| matches!(argument.kind, Kind::Document))
    {
        if let Some(Value::String(text)) = given.get_mut(argument.name)
            && !text.contains('\n')
        {
            let input = Input::open(Path::new(text))?;
            *text = contract::text(&input)?;
            if text.trim().is_empty() {
                return Err(input.problem("it is empty. Check that it is the right file."));
            }
            paths.push(input.path);
        }
    }
    Ok(paths)
}

pub fn run(
    tool: &Tool,
    matches: &ArgMatches,
    db: &Path,
    terminal: &mut Terminal,
) -> Result<Ending> {
    let mut given = given(tool, matches);
    let documents = read_documents(tool, &mut given)?;
    // A mistyped argument should not have to wait for the seal check.
    CheckedArgs::check(tool, &given)?;
    let conditions = conditions(
        matches
            .try_get_one::<PathBuf>("standards")
            .ok()
            .flatten()
            .map(PathBuf::as_path),
    )?;
    let signers =
        Signers::from_arg_matches(matches).map_err(|error| Error::Usage(error.to_string()))?;
    let data = signers.open(db)?;
    if let Ok(Some(output)) = matches.try_get_one::<PathBuf>(output::OUTPUT) {
        let replacing = Replacing {
            force: matches.get_flag(output::FORCE),
        };
        if tool.name == ProposeTimetable::TOOL.name {
            let question = CheckedArgs::check(tool, &given)?.question()?;
            return timetable::write(&data, &question, output, &replacing, terminal);
        }
        let question = CheckedArgs::check(tool, &given)?.question()?;
        return statement::write(&data, question, output, &replacing, &documents, terminal);
    }
    if let Ok(Some(list)) = matches.try_get_one::<String>("csv") {
        return as_csv(tool, list, &data, &given, &conditions, terminal);
    }
    let called = tool.call(&data, &given, &conditions)?;
    let ending = if called.refusal.is_some() {
        Ending::Refused
    } else {
        Ending::Done
    };
    let is_on = |name| matches.try_get_one::<bool>(name).ok().flatten() == Some(&true);
    let Answer {
        envelope, script, ..
    } = &called.answer;
    match &called.refusal {
        _ if is_on("json") => terminal.json(&called.into_json()?)?,
        Some(refusal) if is_on("sql") => render::remark_refusal(terminal, refusal),
        None if is_on("sql") && script.is_empty() => misuse!("this answer has no SQL of its own."),
        None if is_on("sql") => terminal.raw(
            script
                .render(&envelope.provenance.command, &data.sealed.seal)
                .as_bytes(),
        ),
        _ => render::answer(terminal, &called, tool.shows),
    }
    Ok(ending)
}

fn as_csv(
    tool: &Tool,
    list: &str,
    data: &Dataset,
    given: &Object,
    conditions: &CallOptions,
    terminal: &mut Terminal,
) -> Result<Ending> {
    let conditions = CallOptions {
        bulk: true,
        ..conditions.clone()
    };
    let columns_of = |path| flat::columns(tool.command, &(tool.body_schema)().into(), path);
    // With --limit the user asked for one page.
    let is_one_page = given.contains_key(LIMIT.name);
    let list_of_statements = Some(if list == FIRST_LIST {
        statement::LIST
    } else {
        list
    })
    .filter(|path| tool.name == GetStatement::TOOL.name && path.starts_with(statement::LIST));
    if let Some(path) = list_of_statements
        && [LIMIT.name, CURSOR.name, "clause", "by"]
            .iter()
            .all(|name| !given.contains_key(*name))
    {
        let question = CheckedArgs::check(tool, given)?.question()?;
        return statement::write_csv(data, &question, path, &columns_of(path), terminal);
    }
    let streams =
        tool.name == ListTrips::TOOL.name && [FIRST_LIST, "trips"].contains(&list) && !is_one_page;
    let mut given = given.clone();
    if streams {
        given.insert(LIMIT.name.into(), 1.into());
    }
    let mut page = tool.call(data, &given, &conditions)?;
    if let Some(refusal) = &page.refusal {
        render::remark_refusal(terminal, refusal);
        return Ok(Ending::Refused);
    }
    for caveat in &page.answer.envelope.caveats {
        if is_one_page || caveat.pointer != Some(Pointer::NextPage) {
            terminal.remark(&format!("note: {}", caveat_in_commands(caveat)));
        }
    }
    let mut fields = Value::from(std::mem::take(&mut page.answer.body));
    let path = if list == FIRST_LIST {
        main_list(tool, &given, &fields, terminal)
    } else {
        list
    };
    let columns = columns_of(path);
    csv::write_header(terminal, &fields, path, &columns)?;
    if streams {
        let given = CheckedArgs::check(tool, &given)?;
        let offset = given
            .page(&given.cursor_tag(tool, &data.sealed.seal), 1)?
            .offset;
        trips_csv::write(terminal, data, &given.question()?, offset)?;
        return Ok(Ending::Done);
    }
    loop {
        terminal.raw(&csv::encode_rows(&flat::items(&fields, path), &columns)?);
        terminal.finish()?;
        let Some(cursor) = page.next_cursor().filter(|_| !is_one_page) else {
            return Ok(Ending::Done);
        };
        given.insert(CURSOR.name.into(), cursor.into());
        page = tool.call(data, &given, &conditions)?;
        fields = std::mem::take(&mut page.answer.body).into();
    }
}

/// Says so where it is empty and another is not.
fn main_list(tool: &Tool, given: &Object, fields: &Value, terminal: &Terminal) -> &'static str {
    let lists = lists(tool);
    let is_histogram = given
        .get("by")
        .and_then(Value::as_str)
        .is_some_and(|by| by.eq_ignore_ascii_case(DELAY));
    let main = if is_histogram {
        lists.last()
    } else {
        lists.first()
    }
    .copied()
    .unwrap_or_default();
    if flat::items(fields, main).is_empty() {
        for other in lists
            .iter()
            .filter(|other| !flat::items(fields, other).is_empty())
        {
            terminal.remark(&format!(
                "note: {main} is empty, but --csv={other} has rows."
            ));
        }
    }
    main
}

/// A point south of the equator, such as `-33.86,151.2`, would be taken for flags. A space before it prevents that.
pub fn unflagged(word: OsString) -> OsString {
    match word.to_str() {
        Some(text) if text.starts_with('-') && Point::parse(text).is_some() => {
            format!(" {text}").into()
        }
        _ => word,
    }
}
