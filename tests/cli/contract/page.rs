//! A party's own page: what it shows, and what it must not.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};

use super::{INGEST, LATE, OPENING, month, owned, prepared, run};
use crate::support::outside::bash;
use crate::support::{Folder, assert_says};

fn sheet(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    let mut book = Xlsx::new(Cursor::new(folder.read("page.xlsx"))).unwrap();
    assert_eq!(
        book.worksheet_formula(name).unwrap().used_cells().count(),
        0
    );
    book.worksheet_range(name)
        .unwrap()
        .rows()
        .map(<[Data]>::to_vec)
        .collect()
}

/// The HTML, and every cell of the workbook.
fn both_pages(folder: &Folder, question: &[&str]) -> [String; 2] {
    for name in ["page.html", "page.xlsx"] {
        folder
            .run(&[&["statement", "--output", name], question].concat())
            .ok();
    }
    let cells = ["Statements", "Lines", "Trips", "Terms and notes"]
        .map(|name| sheet(folder, name).concat())
        .concat();
    let cells: Vec<String> = cells.iter().map(Data::to_string).collect();
    [
        String::from_utf8(folder.read("page.html")).unwrap(),
        cells.join("|"),
    ]
}

#[test]
fn it_gives_the_amounts_the_terms_and_each_trip() {
    let folder = month();
    let question = ["--party", "Gamma", "--date-range", "2026-07"];
    for page in both_pages(&folder, &question) {
        assert_says(
            &page,
            &[
                "70,000.00",
                "95,600.00",
                "63,250.00",
                "Not shown",
                "Head of operations",
                "10% of the fee",
                &folder.seal(),
            ],
        );
    }
    let charged = sheet(&folder, "Trips")
        .into_iter()
        .filter_map(|row| match row[11] {
            Data::Float(amount) => Some(amount),
            _ => None,
        });
    assert_eq!(charged.sum::<f64>(), 81_600.0);
    let first = folder.read("page.xlsx");
    both_pages(&folder, &question);
    assert!(first == folder.read("page.xlsx"));
}

#[test]
fn it_holds_nothing_of_any_other_party() {
    let trips = [
        owned("Own", "R", 0, 0, 12),
        owned("Rival", "THEIRS", 0, 0, 25),
    ];
    let contract = format!(
        "{OPENING}[fee]\namounts = {{ Own = 5000, Rival = 777 }}\n{LATE}where = [\"operator=Own\", \"operator=Rival\"]\n\
         [[bus_day_charge]]\nclause = 2\nbuses = {{ Own = 1, Rival = 555 }}\namount = 1\n\
         [[trip_charge]]\nclause = \"SECRET\"\nevent = \"unmeasured\"\nwithout = \"operator=Own\"\namount = 333\n"
    );
    let folder = prepared(&trips, &contract);
    folder.write(
        "waived.csv",
        "trip_ids,reason,public_reason,approver\nR-0;THEIRS-0,Private,Fog,Ops\nTHEIRS-0,Private,,Ops\n",
    );
    run(&folder, &format!("{INGEST} --exceptions waived.csv")).ok();
    for question in [&["Own"][..], &["Own", "--draft", "contract.toml"]] {
        for page in both_pages(&folder, question) {
            assert_says(&page, &["R-0", "Fog"]);
            assert_eq!(page.contains("What-if"), question.len() > 1);
            for theirs in [
                "Rival", "THEIRS", "777.", "|777|", "555 bus", "SECRET", "333.", "Private",
            ] {
                assert!(!page.contains(theirs), "{theirs} is in {page}");
            }
        }
    }
    run(&folder, "statement --output all.html").fails(2, &["--party"]);
    run(&folder, "statement Own --output own.doc").fails(2, &[".pdf"]);
    run(&folder, "statement Nobody --output own.html").fails(3, &["Nobody"]);
}

#[test]
fn text_stays_text() {
    let party = "=1+1 <script>'; --";
    let contract = format!(
        "{OPENING}[fee]\namounts = {{ \"{party}\" = 1 }}\n{}",
        LATE.replace("\"1\"", "\"<b>{scoped}\"")
    );
    let folder = prepared(&[owned(party, "<i>", 0, 0, 12)], &contract);
    run(&folder, INGEST).ok();
    let [html, cells] = both_pages(&folder, &["--party", party]);
    assert!(
        ["<script", "<b>{", "<i>"]
            .iter()
            .all(|markup| !html.contains(markup))
    );
    assert_says(&html, &["&lt;script&gt;", "200.00"]);
    assert_says(&cells, &[party, "<b>{scoped}"]);
    assert_says(&run(&folder, "statement --csv").ok(), &["\n'=1+1"]);
}

#[test]
#[ignore = "needs Chromium and pdftotext"]
fn it_prints_with_the_whole_statement_on_the_first_page() {
    let folder = month();
    run(
        &folder,
        "statement Gamma --date-range 2026-07 --output page.pdf",
    )
    .ok();
    let print = "pdftotext -l 1 page.pdf -";
    assert_says(
        &bash(&folder, print).ok(),
        &[
            "Gamma",
            "70,000.00",
            "6,36,750.00",
            "8 Jul 2026",
            "The terms",
            &folder.seal(),
        ],
    );
}
