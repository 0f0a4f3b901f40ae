//! Each tool as a subcommand, built from its declaration.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::Value;

use super::options::conditions;
use super::terminal::Terminal;
use super::{Ending, csv, render};
use crate::answer::answer::{Answer, all_pages, answer};
use crate::answer::argument::{Argument, Arguments, Kind};
use crate::answer::ask::Conditions;
use crate::answer::tool::{Object, Show, Tool};
use crate::error::{Result, misuse};
use crate::questions::{run_sql, trips::benchmark};
use crate::store::dataset::Dataset;

fn lists(tool: &Tool) -> Vec<&'static str> {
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
    format!("--{}", argument.flag)
}

fn forms(argument: &Argument) -> Vec<Arg> {
    let base = |id: String| {
        let choices = if let Kind::Choice(_) = argument.kind {
            format!(" It is {}.", argument.accepts())
        } else {
            String::new()
        };
        let arg = Arg::new(id).help(format!("{}{choices}", argument.help));
        match argument.kind {
            Kind::Switch => arg.action(ArgAction::SetTrue),
            _ => arg
                .value_name(argument.flag.to_uppercase().replace('-', "_"))
                .allow_negative_numbers(true),
        }
    };
    let long_name = argument.name.replace('_', "-");
    let mut flag = base(flag_id(argument)).long(argument.flag);
    if long_name != argument.flag && long_name != "sql" {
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
    let mut command = Command::new(tool.command)
        .about(tool.title)
        .long_about(format!(
            "{}\n\n{} (The MCP tool is {}.)",
            tool.title, tool.description, tool.name
        ))
        .after_help(format!(
            "Example:\n  tripseal {} {}",
            tool.command, tool.example
        ))
        .args(tool.arguments.iter().flat_map(forms))
        .arg(switch("json", "Print the tool's own answer").action(ArgAction::SetTrue));
    if tool.name != tool.command {
        command = command.alias(tool.name).alias(tool.name.replace('_', "-"));
    }
    if tool.name != run_sql::TOOL.name {
        command = command.arg(
            switch(
                "sql",
                "Print a script that gives the same figures in the sqlite3 shell",
            )
            .action(ArgAction::SetTrue),
        );
    }
    if tool.name == benchmark::TOOL.name {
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
        _ => text(&flag_id(argument)).or_else(|| text(&argument.name.to_uppercase())),
    };
    tool.arguments
        .iter()
        .filter_map(|argument| Some((argument.name.to_owned(), value(argument)?)))
        .collect()
}

pub fn run(
    tool: &Tool,
    matches: &ArgMatches,
    db: &Path,
    terminal: &mut Terminal,
) -> Result<Ending> {
    let given = given(tool, matches);
    // A mistyped argument should not have to wait for the seal check.
    Arguments::check(tool, &given)?;
    let conditions = conditions(
        matches
            .try_get_one::<PathBuf>("standards")
            .ok()
            .flatten()
            .map(PathBuf::as_path),
    )?;
    let data = Dataset::open(db)?;
    if let Ok(Some(list)) = matches.try_get_one::<String>("csv") {
        return as_csv(tool, list, &data, &given, &conditions, terminal);
    }
    let answer = answer(tool, &data, &given, &conditions)?;
    let (ending, fields) = (
        if answer.is_refusal() {
            Ending::Refused
        } else {
            Ending::Done
        },
        Value::from(answer.fields),
    );
    let is_on = |name| matches.try_get_one::<bool>(name).ok().flatten() == Some(&true);
    match ending {
        _ if is_on("json") => terminal.json(&fields)?,
        Ending::Refused if is_on("sql") => remark_refusal(terminal, &fields),
        Ending::Done if is_on("sql") && answer.script.is_empty() => {
            misuse!("this answer has no SQL of its own.")
        }
        Ending::Done if is_on("sql") => {
            terminal.raw(
                answer
                    .script
                    .render(
                        &render::text(&fields["provenance"]["command"]),
                        &data.sealed.seal,
                    )
                    .as_bytes(),
            );
        }
        _ => render::answer(terminal, &fields, tool.shows),
    }
    Ok(ending)
}

/// Where standard output is meant for another program.
fn remark_refusal(terminal: &Terminal, answer: &Value) {
    let [reason, possible, candidates] =
        ["reason", "what_is_possible", "candidates"].map(|field| render::text(&answer[field]));
    terminal.remark(format!("refused: {reason} {possible}\n{candidates}").trim_end());
}

fn as_csv(
    tool: &Tool,
    list: &str,
    data: &Dataset,
    given: &Object,
    conditions: &Conditions,
    terminal: &mut Terminal,
) -> Result<Ending> {
    let (schema, lists) = (Value::from((tool.body_schema)()), lists(tool));
    let (mut chosen, mut ending) = (None, Ending::Done);
    // With --limit the user asked for one page.
    let is_one_page = given.contains_key("limit");
    let mut write = |page: Answer| {
        let (is_refusal, page) = (page.is_refusal(), Value::from(page.fields));
        if is_refusal {
            remark_refusal(terminal, &page);
            ending = Ending::Refused;
            return Ok(());
        }
        let is_first = chosen.is_none();
        if is_first {
            let is_about_paging =
                |caveat: &&Value| !is_one_page && render::text(caveat).contains("next_cursor");
            for caveat in render::items(&page, "caveats")
                .iter()
                .filter(|caveat| !is_about_paging(caveat))
            {
                terminal.remark(&format!("note: {}", render::for_terminal(caveat)));
            }
        }
        let main = if page["by"] == "delay" {
            lists.last()
        } else {
            lists.first()
        };
        let path =
            *chosen.get_or_insert(main.copied().filter(|_| list == FIRST_LIST).unwrap_or(list));
        if is_first && list == FIRST_LIST && render::items(&page, path).is_empty() {
            for other in lists
                .iter()
                .filter(|other| !render::items(&page, other).is_empty())
            {
                terminal.remark(&format!(
                    "note: {path} is empty, but --csv={other} has rows."
                ));
            }
        }
        csv::write(
            terminal,
            &page,
            path,
            &csv::columns(&schema, path),
            is_first,
        )
    };
    if is_one_page {
        write(answer(
            tool,
            data,
            given,
            &Conditions {
                bulk: true,
                ..conditions.clone()
            },
        )?)?;
    } else {
        all_pages(tool, data, given, conditions, write)?;
    }
    Ok(ending)
}
