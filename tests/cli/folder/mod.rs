//! A folder of exports, given to `ingest` or served with `--exports`.

mod contents;
mod history;
mod proposals;
mod random;
mod serving;

use serde_json::{Value, json};

use crate::support::Folder;
use crate::support::export::{day_of, export};
use crate::support::mcp::Client;

/// Each late trip costs its bus 100.
const CONTRACT: &str = "name = 'Owners'\ncurrency = 'INR'\nparty = 'vehicle'\nperiod = 'week'\n[fee]\namount = 10000\n\
                        [[trip_charge]]\nclause = '1'\nevent = 'late_arrival'\nbands = [{ from_min = 10, amount = 100 }]\n";
const OLDER: &str = "This comes from an older sealed file";

/// Five trips of route A on one day, the first `late` of them late.
fn day(day: i64, late: usize) -> String {
    let delays: Vec<i64> = (0..5)
        .map(|trip| if trip < late { 20 } else { 0 })
        .collect();
    export(&day_of("A", day, &delays))
}

/// Whole, as a copy that has finished. No pause is needed to tell, so these tests ask for none.
fn put(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) {
    folder.write("exports/.coming", contents);
    let path = folder.path(&format!("exports/{name}"));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::rename(folder.path("exports/.coming"), path).unwrap();
}

fn set(folder: &Folder, settings: &str) {
    put(
        folder,
        "tripseal.toml",
        format!("settle-seconds = 0\n{settings}\n"),
    );
}

fn with_monday() -> Folder {
    let folder = Folder::new();
    set(&folder, "");
    put(&folder, "day1.csv", day(0, 1));
    folder
}

fn serve(folder: &Folder) -> Client {
    Client::start(folder, &["--exports", "exports"])
}

/// Route A's answer, or the error's text, once the server has done all that it will.
fn settled(client: &mut Client) -> Value {
    once_settled(client, "get_route_performance", json!({ "route_id": "A" }))
}

fn once_settled(client: &mut Client, tool: &str, arguments: Value) -> Value {
    loop {
        let mut result = client.result(tool, arguments.clone());
        if !["being sealed now", "once it is closed"]
            .iter()
            .any(|words| result.to_string().contains(words))
        {
            let answer = result.as_object_mut().unwrap().remove("structuredContent");
            return answer.unwrap_or(result["content"][0]["text"].take());
        }
    }
}

fn shelved(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("exports/sealed")).unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.retain(|name| !name.starts_with('.') && name.ends_with(".db"));
    names.sort();
    names
}

fn remove(folder: &Folder, name: &str) {
    std::fs::remove_file(folder.path(&format!("exports/{name}"))).unwrap();
}

fn rename(folder: &Folder, from: &str, to: &str) {
    let [from, to] = [from, to].map(|name| folder.path(&format!("exports/{name}")));
    std::fs::create_dir_all(to.parent().unwrap()).unwrap();
    std::fs::rename(from, to).unwrap();
}

/// One day of route B in a layout that needs a profile or a mapping. The second trip is late.
fn other_vendor(date: &str) -> String {
    format!(
        "Duty,Line no,Due at,Came at\nV1,B,{date}T09:00:00+05:30,{date}T09:01:00+05:30\n\
         V2,B,{date}T10:00:00+05:30,{date}T10:30:00+05:30\n"
    )
}

const PROFILE: &str = "[columns]\ntrip_id = 'Duty'\nroute_id = 'Line no'\nscheduled_arrival = 'Due at'\nactual_arrival = 'Came at'\n";
