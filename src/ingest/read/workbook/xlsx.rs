//! The merged cells and hidden rows of an .xlsx, in one pass. Its reader has no word of hidden rows.

use std::collections::BTreeMap;
use std::io::{Read, Seek};

use calamine::Dimensions;
use quick_xml::events::BytesStart;
use zip::ZipArchive;

use super::outline::{Found, Outline, attribute, each_element, number};

struct Package<'a, R> {
    archive: &'a mut ZipArchive<R>,
    /// Each part's own name, by that name in lower case and with forward slashes.
    names: BTreeMap<String, String>,
}

struct Link {
    id: String,
    kind: String,
    path: String,
}

fn plain(path: &str) -> String {
    path.replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

impl<R: Read + Seek> Package<'_, R> {
    /// A part that is missing has no elements.
    fn each_element(&mut self, path: &str, visit: impl FnMut(&str, &BytesStart<'_>)) -> Found<()> {
        match self.names.get(&plain(path)) {
            Some(name) => each_element(self.archive.by_name(name)?, visit),
            None => Ok(()),
        }
    }

    /// What the part at `path` refers to.
    fn links(&mut self, path: &str) -> Found<Vec<Link>> {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let mut links = Vec::new();
        self.each_element(&format!("{folder}/_rels/{file}.rels"), |_, element| {
            let [id, kind, target] =
                ["Id", "Type", "Target"].map(|name| attribute(element, name).unwrap_or_default());
            let is_whole = target.starts_with('/') || target.starts_with("xl/");
            let path = if is_whole {
                target
            } else {
                format!("{folder}/{target}")
            };
            links.push(Link { id, kind, path });
        })?;
        Ok(links)
    }

    fn outline(&mut self, path: &str) -> Found<Outline> {
        let mut outline = Outline::default();
        let mut line = 0_u32;
        self.each_element(path, |name, element| match name {
            "row" => {
                line = number(element, "r").unwrap_or(line.saturating_add(1));
                if matches!(attribute(element, "hidden").as_deref(), Some("1" | "true")) {
                    outline.hidden_rows.push(line.saturating_sub(1)..line);
                }
            }
            "mergeCell" => outline
                .merged
                .extend(attribute(element, "ref").as_deref().and_then(range)),
            _ => {}
        })?;
        Ok(outline)
    }
}

/// By the sheets' names.
pub fn outlines(archive: &mut ZipArchive<impl Read + Seek>) -> Found<BTreeMap<String, Outline>> {
    let names = archive
        .file_names()
        .flatten()
        .map(|name| (plain(&name), name.into()))
        .collect();
    let mut package = Package { archive, names };
    let main = package
        .links("")?
        .into_iter()
        .find(|link| link.kind.ends_with("/officeDocument"));
    let book = main.map_or("xl/workbook.xml".into(), |link| link.path);
    let mut sheets = BTreeMap::new();
    package.each_element(&book, |name, element| {
        if name == "sheet" {
            sheets.extend(attribute(element, "id").zip(attribute(element, "name")));
        }
    })?;
    let mut outlines = BTreeMap::new();
    for link in package.links(&book)? {
        if let Some(sheet) = sheets.remove(&link.id) {
            outlines.insert(sheet, package.outline(&link.path)?);
        }
    }
    Ok(outlines)
}

/// From `B2:B6`.
fn range(text: &str) -> Option<Dimensions> {
    let place = |cell: &str| {
        let (letters, digits) = cell.split_at(
            cell.find(|c: char| !c.is_ascii_alphabetic())
                .filter(|length| (1..=3).contains(length))?,
        );
        let column = letters.bytes().fold(0, |sum, letter| {
            26 * sum + u32::from(letter.to_ascii_uppercase() - b'A' + 1)
        });
        Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
    };
    let text = text.replace('$', "");
    let (start, end) = text.split_once(':')?;
    Some(Dimensions {
        start: place(start)?,
        end: place(end)?,
    })
}
