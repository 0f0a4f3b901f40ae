//! The first page of `--help`, with the commands in groups.

use clap::Command;

const GROUPS: [(&str, &str); 7] = [
    ("Seal exports", "sample inspect ingest"),
    (
        "Ask about trips",
        "describe review route rank breakdown explain retime compare challenge benchmark trips quality",
    ),
    (
        "Ask about stops, money and positions",
        "along headways statement delivered coverage witness",
    ),
    (
        "Ask about the timetable",
        "stops routes departures journey fare transfers shape feed",
    ),
    ("Write documents", "document report export pack"),
    ("Check a sealed file", "verify sign diff history sql"),
    ("Set up", "serve config bundle completions"),
];

/// A command that is in no group comes last, so that none goes unlisted.
pub fn grouped(command: Command) -> Command {
    let mut left = Vec::from_iter(command.get_subcommands().filter(|job| !job.is_hide_set()));
    let mut groups = Vec::new();
    for (title, names) in GROUPS {
        let take = |name| Some(left.remove(left.iter().position(|job| job.get_name() == name)?));
        groups.push((title, Vec::from_iter(names.split(' ').filter_map(take))));
    }
    groups.push(("Other", left));
    let style = command.get_styles().get_header();
    let mut page = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (title, jobs) in groups.iter().filter(|(_, jobs)| !jobs.is_empty()) {
        page += &format!("{style}{title}:{style:#}\n");
        for job in jobs {
            page += &format!(
                "  {:<12} {}\n",
                job.get_name(),
                job.get_about().cloned().unwrap_or_default()
            );
        }
        page += "\n";
    }
    page += &format!("{style}Options:{style:#}\n{{options}}{{after-help}}");
    command.help_template(page)
}
