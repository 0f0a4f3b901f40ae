//! What a folder holds that is not in its sealed file, and how that is put in words.

use serde::{Deserialize, Serialize};

use super::files::APPROVED;
use super::kind::Rule;
use crate::model::words::{agree, clip_to, inert, list, quoted};

const NAMES_SHOWN: usize = 5;
const CAUSES_SHOWN: usize = 3;
const MAX_CAUSE_CHARS: usize = 900;

/// Each file goes by its path from the folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Unused {
    pub faults: Vec<Fault>,
    /// They would change the rules or the money, and nobody has approved them.
    pub waiting: Vec<(String, Rule)>,
    /// Each with the file or the setting that stands in its place.
    pub replaced: Vec<(String, String)>,
    pub unread: Vec<String>,
    pub outputs: Vec<String>,
}

/// Why a file was set aside. It may quote the file, so it is never sealed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fault {
    pub name: String,
    pub cause: String,
    pub may_hold_trips: bool,
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    list(names.into_iter().map(|name| quoted(name)), NAMES_SHOWN)
}

impl Fault {
    pub fn in_words(&self) -> String {
        let cause = clip_to(&self.cause.replace('\n', " "), MAX_CAUSE_CHARS);
        let otherwise = if self.may_hold_trips {
            " If it is no export, move it out of the folder."
        } else {
            ""
        };
        format!(
            "Set aside, while the rest was sealed: {}{otherwise}",
            inert(&cause)
        )
    }
}

impl Unused {
    /// The first few causes, and the names of the rest.
    pub fn faults_in_words(&self) -> Vec<String> {
        let (shown, rest) = self.faults.split_at(CAUSES_SHOWN.min(self.faults.len()));
        let rest = (!rest.is_empty()).then(|| {
            format!(
                "Also set aside: {}.",
                names(rest.iter().map(|fault| &fault.name))
            )
        });
        shown.iter().map(Fault::in_words).chain(rest).collect()
    }

    /// Of the files that do no harm by being left out.
    pub fn others_in_words(&self) -> Vec<String> {
        let mut all = Vec::new();
        if !self.waiting.is_empty() {
            let each = self.waiting.iter();
            let each = each.map(|(name, rule)| format!("{} ({})", quoted(name), rule.in_words()));
            let files = self.waiting.len() as u64;
            all.push(format!(
                "{} {} for approval, and {} nothing until a person moves {} into {APPROVED}/.",
                list(each, NAMES_SHOWN),
                agree(files, "waits", "wait"),
                agree(files, "changes", "change"),
                agree(files, "it", "them"),
            ));
        }
        if !self.replaced.is_empty() {
            let each = self.replaced.iter();
            let each =
                each.map(|(name, by)| format!("{} gives way to {}", quoted(name), quoted(by)));
            all.push(format!("{}.", list(each, NAMES_SHOWN)));
        }
        if !self.unread.is_empty() {
            all.push(format!(
                "In the folder but not read: {}. Save an export as .csv or .xlsx; move anything else out, or list it \
                 in the setting ignore.",
                names(&self.unread)
            ));
        }
        all
    }
}
