//! Signs that a file which has stopped growing is still not whole: a copy can stall.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::ingest::parse::time::has_clock;
use crate::ingest::read::delimited::DELIMITERS;
use crate::model::words::quoted;

const TAIL_BYTES: u64 = 8 << 10;
/// A whole export may end in a short line, such as a total, so this only delays it.
const PATIENCE: Duration = Duration::from_secs(60);
/// Allows for a file server whose clock is behind.
const SURELY_WHOLE_AFTER: Duration = Duration::from_secs(3600);
/// Any other kind of file cannot be read at all until it is whole.
const TEXT_ENDINGS: [&str; 5] = ["csv", "tsv", "psv", "jsonl", "ndjson"];

/// Why `names`, unchanged for `quiet`, should not be sealed yet.
pub fn objection(folder: &Path, names: &[&str], quiet: Duration) -> Option<String> {
    let open = open_for_writing(&Vec::from_iter(names.iter().map(|name| folder.join(name))));
    if let Some(name) = open.and_then(|place| names.get(place)) {
        return Some(format!(
            "{} is still being copied, or another program has it open. It will be sealed once it is closed.",
            quoted(name)
        ));
    }
    let is_cut = |name: &&&str| quiet < PATIENCE && looks_cut(&folder.join(name)).unwrap_or(false);
    names.iter().find(is_cut).map(|name| {
        format!(
            "{} stops in the middle of a line, so it may still be being copied. It will be sealed when it is \
             whole, or when it has not changed for a minute.",
            quoted(name)
        )
    })
}

fn looks_cut(path: &Path) -> io::Result<bool> {
    let metadata = path.metadata()?;
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_old = metadata
        .modified()?
        .elapsed()
        .is_ok_and(|age| age > SURELY_WHOLE_AFTER);
    if is_old || !metadata.is_file() || !TEXT_ENDINGS.iter().any(|text| ending == *text) {
        return Ok(false);
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    // UTF-16 has a zero beside each plain character.
    tail.retain(|&byte| byte != 0);
    Ok(!ends_with_whole_line(&String::from_utf8_lossy(&tail)))
}

/// A last line with no line end is whole if it is shaped like those before it.
fn ends_with_whole_line(tail: &str) -> bool {
    if tail.ends_with(['\n', '\r', '}']) {
        return true;
    }
    let mut lines = tail
        .split(['\n', '\r'])
        .filter(|line| !line.is_empty())
        .rev();
    let (Some(last), Some(before)) = (lines.next(), lines.next()) else {
        // It has no row yet, so it will be named as not read, and need hold nothing up.
        return true;
    };
    let is_outside_quotes =
        |line: &str, at: usize| line[..at].matches('"').count().is_multiple_of(2);
    let cuts = |line: &str, delimiter: u8| {
        let places = line.match_indices(char::from(delimiter)).map(|(at, _)| at);
        Vec::from_iter(places.filter(|&at| is_outside_quotes(line, at)))
    };
    let delimiter = DELIMITERS
        .into_iter()
        .max_by_key(|&delimiter| cuts(before, delimiter).len());
    let [(cells, last_cell), (usual_cells, usual_last_cell)] = [last, before].map(|line| {
        let cuts = cuts(line, delimiter.unwrap_or(b','));
        (cuts.len(), &line[cuts.last().map_or(0, |at| at + 1)..])
    });
    // A number or a name may be of any length, but a time is not.
    let is_cut_time =
        has_clock(usual_last_cell) && (1..usual_last_cell.len()).contains(&last_cell.len());
    cells >= usual_cells && is_outside_quotes(last, last.len()) && !is_cut_time
}

/// The place of one of `files` that some program is writing.
#[cfg(target_os = "linux")]
fn open_for_writing(files: &[PathBuf]) -> Option<usize> {
    use std::collections::HashMap;
    use std::fs::read_dir;
    use std::os::unix::fs::PermissionsExt;

    let real = |(place, file): (usize, &PathBuf)| Some((file.canonicalize().ok()?, place));
    let places: HashMap<PathBuf, usize> = files.iter().enumerate().filter_map(real).collect();
    let processes = read_dir("/proc").ok()?.flatten();
    let handles = processes.flat_map(|process| read_dir(process.path().join("fd")));
    handles.flatten().flatten().find_map(|handle| {
        let place = places.get(&handle.path().read_link().ok()?)?;
        // The link's own permissions are those that the file was opened with.
        (handle.metadata().ok()?.permissions().mode() & 0o200 != 0).then_some(*place)
    })
}

#[cfg(windows)]
fn open_for_writing(files: &[PathBuf]) -> Option<usize> {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_WITH_READERS: u32 = 1;
    const SHARING_VIOLATION: i32 = 32;

    files.iter().position(|file| {
        let opened = File::options()
            .read(true)
            .share_mode(SHARE_WITH_READERS)
            .open(file);
        opened.is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
    })
}

/// Other systems do not tell.
#[cfg(not(any(target_os = "linux", windows)))]
fn open_for_writing(_: &[PathBuf]) -> Option<usize> {
    None
}
