//! What became of each file of a feed, and each fault: the rows of `gtfs_files` and `gtfs_faults`.

use rusqlite::Connection;

use super::file::FeedFile;
use crate::error::Result;
use crate::ingest::gtfs::bulk::Bulk;
use crate::model::flag::Severity;
use crate::store::rows;

#[derive(Default)]
pub struct Account {
    files: Vec<File>,
    faults: Vec<Fault>,
}

/// All but the name is empty for a file that is only listed.
#[derive(Default)]
struct File {
    name: String,
    sha256: String,
    /// Rows read, kept and excluded, warnings, and blank lines.
    counts: [Option<i64>; 5],
    ignored_columns: String,
}

struct Fault {
    file: String,
    line: u32,
    /// Its severity, code, field, reason and text.
    texts: [String; 5],
}

impl Account {
    /// `names` are of every file in the feed.
    pub fn of(names: &[String], tables: &[FeedFile]) -> Self {
        let file = |name: &String| {
            let table = tables.iter().find(|table| table.spec.file == name);
            let name = name.clone();
            let Some((table, reading)) =
                table.and_then(|table| Some((table, table.reading.as_ref()?)))
            else {
                return File {
                    name,
                    ..File::default()
                };
            };
            let kept = table.lines.len() as u64;
            let warnings = table
                .faults
                .iter()
                .filter(|fault| fault.severity == Severity::Warn);
            let counts = [
                reading.rows_read,
                kept,
                reading.rows_read - kept,
                warnings.count() as u64,
                reading.blank_lines,
            ];
            File {
                name,
                sha256: reading.digest.sha256.clone(),
                counts: counts.map(|count| Some(count as i64)),
                ignored_columns: reading.ignored_columns.join(","),
            }
        };
        let mut faults = Vec::new();
        for table in tables {
            let texts = table
                .reading
                .iter()
                .flat_map(|reading| &reading.faulty_rows);
            for (of_line, text) in table.faults.chunk_by(|a, b| a.line == b.line).zip(texts) {
                faults.extend(of_line.iter().map(|fault| Fault {
                    file: table.spec.file.into(),
                    line: fault.line,
                    texts: [
                        fault.severity.name().into(),
                        fault.code.name().into(),
                        fault.field_name(table.spec).into(),
                        fault.reason(table.spec),
                        text.to_string(),
                    ],
                }));
            }
        }
        Self {
            files: names.iter().map(file).collect(),
            faults,
        }
    }

    pub fn sealed_in(connection: &Connection) -> Result<Self> {
        let query = "SELECT file, coalesce(sha256, ''), rows_read, rows_kept, rows_excluded, warnings, blank_lines,
                            coalesce(ignored_columns, '')
                     FROM gtfs_files ORDER BY file_no";
        let files = rows(connection, query, [], |row| {
            Ok(File {
                name: row.get(0)?,
                sha256: row.get(1)?,
                counts: [
                    row.get(2)?,
                    row.get(3)?,
                    row.get(4)?,
                    row.get(5)?,
                    row.get(6)?,
                ],
                ignored_columns: row.get(7)?,
            })
        })?;
        let query =
            "SELECT file, source_line, severity, code, coalesce(field, ''), reason, raw_text
                     FROM gtfs_faults ORDER BY fault_no";
        let faults = rows(connection, query, [], |row| {
            Ok(Fault {
                file: row.get(0)?,
                line: row.get(1)?,
                texts: [
                    row.get(2)?,
                    row.get(3)?,
                    row.get(4)?,
                    row.get(5)?,
                    row.get(6)?,
                ],
            })
        })?;
        Ok(Self { files, faults })
    }

    pub fn file_names(&mut self) -> impl Iterator<Item = &mut String> {
        let of_faults = self.faults.iter_mut().map(|fault| &mut fault.file);
        let of_files = self.files.iter_mut().map(|file| &mut file.name);
        of_files.chain(of_faults)
    }

    pub fn append(&mut self, later: Self) {
        self.files.extend(later.files);
        self.faults.extend(later.faults);
    }

    pub fn write(&self, bulk: &mut Bulk) -> Result<()> {
        bulk.table("gtfs_files", |rows| {
            self.files.iter().try_for_each(|file| {
                rows.add(|row| {
                    let is_imported = !file.sha256.is_empty();
                    row.text(&file.name)
                        .integer(is_imported)
                        .text_or_null(&file.sha256);
                    let row = file
                        .counts
                        .iter()
                        .fold(row, |row, &count| row.optional(count));
                    row.text_or_null(&file.ignored_columns)
                })
            })
        })?;
        bulk.table("gtfs_faults", |rows| {
            self.faults.iter().try_for_each(|fault| {
                let [severity, code, field, reason, text] = &fault.texts;
                rows.add(|row| {
                    row.text(&fault.file)
                        .integer(fault.line)
                        .text(severity)
                        .text(code);
                    row.text_or_null(field).text(reason).text(text)
                })
            })
        })
    }
}
