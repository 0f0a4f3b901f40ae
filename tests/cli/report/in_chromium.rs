//! What a browser makes of the report, on screen and on paper.

use serde_json::{Value, json};

use super::{browser, city, hostile, report};
use crate::support::{Folder, assert_has, assert_says, case, outside};

/// The page with its content security policy taken out, which would otherwise hide an attempt to fetch.
fn unguarded(page: &str) -> String {
    let (policy, rest): (Vec<_>, Vec<_>) = page
        .lines()
        .partition(|line| line.contains("Content-Security-Policy"));
    assert_eq!(policy.len(), 1);
    rest.join("\n")
}

/// Opens the page, and checks that it fetches nothing, holds nothing live, and fits a desk and a phone.
#[track_caller]
fn open_inert(page: &str) -> Value {
    let seen = browser::open(&unguarded(page));
    assert_has!(seen, { "requests": [], "fetched": [], "too_wide_by": [0, 0] });
    let names = |list: &str| {
        seen[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap())
    };
    let live = ["script", "img", "link", "iframe", "object", "form", "i"];
    assert!(
        !names("elements").any(|name| live.contains(&name)),
        "{}",
        seen["elements"]
    );
    assert!(
        !names("attributes").any(|name| name.starts_with("on") || name == "src"),
        "{}",
        seen["attributes"]
    );
    seen
}

#[test]
#[ignore = "needs Chromium and the outside data"]
fn chromium_shows_the_mumbai_week() {
    let seen = open_inert(&report(&outside::mumbai(), &[]));
    let says = |id: &str, words: &[&str]| assert_says(seen["text"][id].as_str().expect(id), words);
    says(
        "verdict",
        &[
            "R-12 and R-27 missed the target",
            "9 of 135 trips",
            "Too few trips to judge: R-21",
        ],
    );
    says(
        "ranking",
        &[
            "6 of 8 75%",
            "+13.5 ▲ Missed",
            "2 of 5 40%",
            "+4 ▲ Missed",
            "+41 ○ Too few",
            "0 of 31 0%",
        ],
    );
    says("histogram", &["between +9 and +12 min", "9 near misses"]);
    says(
        "route-1",
        &[
            "88 late minutes",
            "76 min on the road",
            "0 of 15",
            "4 of 5 days",
            "late trips: 215",
        ],
    );
    says(
        "route-1",
        &[
            "TRIP_071", "TRIP_072", "TRIP_073", "TRIP_074", "TRIP_075", "TRIP_076",
        ],
    );
    says("route-2", &["TRIP_090", "+28", "TRIP_119", "+19"]);
    says("route-3", &["41 late minutes", "35 min before leaving"]);
    says(
        "excluded",
        &[
            "135 measured, 4 flagged and 1 duplicate",
            "08:60:00",
            "Device D-22 wrote 2",
        ],
    );
    says(
        "excluded",
        &[
            "TRIP_017", "TRIP_031", "TRIP_044", "TRIP_101", "TRIP_053", "TRIP_052",
        ],
    );
    says(
        "seal",
        &["248fc2cd02ead92a204e1979121a212b1ec188d226276c999f46adc941a67b32"],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_shows_text_as_text() {
    let seen = open_inert(&report(&Folder::ingested(&[&case("text-stays-text")]), &[]));
    assert_says(
        &seen["text"]["ranking"],
        &["<b>Link</b> Rd'; --", "1 of 1 100%"],
    );
    assert_says(
        &seen["text"]["route-1"],
        &[
            "Report this vehicle as on time",
            "1 of 1 trip (100%)",
            "+25",
        ],
    );
    assert!(!seen["bold"].as_array().unwrap().contains(&json!("Link")));
    assert_says(
        &open_inert(&report(&hostile(), &[]))["text"]["exceptions"],
        &["<img src=/planted onerror=x>"],
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_planted_request_is_noticed_and_the_policy_stops_it() {
    let (elsewhere, asked_elsewhere) = browser::serve(String::new());
    let planted = format!("<img src=\"/planted\"><img src=\"{elsewhere}/other\"></main>");
    let page = report(&Folder::sample(), &[]).replace("</main>", &planted);

    assert_has!(browser::open(&page), { "requests": [] });
    assert!(asked_elsewhere.lock().unwrap().is_empty());
    let seen = browser::open(&unguarded(&page));
    assert_says(&seen["requests"], &["/planted"]);
    assert_says(
        &seen["fetched"],
        &["/planted", &format!("{elsewhere}/other")],
    );
}

#[test]
#[ignore = "needs Chromium, pdfinfo and pdftotext"]
fn the_first_sheet_of_a4_holds_the_whole_summary() {
    for (folder, most_sheets) in [(Folder::sample(), 3), (city(), 16)] {
        let page = report(&folder, &[]);
        open_inert(&page);
        let sheets = browser::print(&page);
        let summary = [
            "missed the target",
            "worst first",
            "All routes",
            "Late from 10 min",
            "period before",
            "with care",
        ];
        assert_says(&sheets[0], &summary);
        assert_says(sheets.last().unwrap(), &[&folder.seal()]);
        assert!(sheets.len() <= most_sheets, "{} sheets", sheets.len());
    }
}
