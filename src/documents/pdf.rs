//! Prints a page to PDF through an installed browser.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::answer::watch::Watch;
use crate::error::{Error, Result, fail};

const CHOICE: &str = "TRIPSEAL_BROWSER";
pub const NO_BROWSER: &str = "This is HTML, as no browser was found to make a PDF. Open it and print it to PDF, or install \
    Chrome, Edge or Chromium. TRIPSEAL_BROWSER names one that is in an unusual place.";
const ON_THE_PATH: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
];
const ON_A_MAC: [&str; 3] = ["Google Chrome", "Microsoft Edge", "Chromium"];
const ON_WINDOWS: [&str; 2] = [
    "Microsoft/Edge/Application/msedge.exe",
    "Google/Chrome/Application/chrome.exe",
];
/// It has a profile of its own, and no way to the network.
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--no-pdf-header-footer",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--disable-component-update",
    "--password-store=basic",
    "--use-mock-keychain",
];
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    program: PathBuf,
    scratch: TempDir,
}

impl Browser {
    pub fn find() -> Result<Option<Self>> {
        let program = places().into_iter().find(|place| place.is_file());
        program
            .map(|program| {
                Ok(Self {
                    program,
                    scratch: scratch()?,
                })
            })
            .transpose()
    }

    pub fn print(&self, html: &str, watch: &Watch) -> Result<Vec<u8>> {
        let scratch = self.scratch.path();
        let [page, printed] = ["page.html", "page.pdf"].map(|name| scratch.join(name));
        // The page before may be another party's.
        crate::store::staging::remove_if_present(&printed)
            .and_then(|()| fs::write(&page, html))
            .map_err(|error| Error::writing(&page, error))?;
        let unusable = |error| {
            Error::Failed(format!(
                "{} cannot be run: {error}.",
                self.program.display()
            ))
        };
        let mut browser = Command::new(&self.program)
            .args(FLAGS)
            .args(is_root(scratch).then_some("--no-sandbox"))
            .arg(format!(
                "--user-data-dir={}",
                scratch.join("profile").display()
            ))
            .arg(format!("--print-to-pdf={}", printed.display()))
            .arg(&page)
            .envs([("XDG_CONFIG_HOME", scratch), ("XDG_CACHE_HOME", scratch)])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(unusable)?;
        let watch = watch.within(PATIENCE);
        while browser.try_wait().map_err(unusable)?.is_none() {
            if watch.check().is_err() {
                let _ = browser.kill().and_then(|()| browser.wait());
                fail!("{} did not finish printing.", self.program.display());
            }
            thread::sleep(Duration::from_millis(20));
        }
        match fs::read(&printed) {
            Ok(pdf) if pdf.starts_with(b"%PDF") && pdf.trim_ascii_end().ends_with(b"%%EOF") => {
                Ok(pdf)
            }
            _ => fail!("{} printed no PDF.", self.program.display()),
        }
    }
}

/// A folder that only this user can read, and that goes when it is dropped.
pub fn scratch() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
        .prefix("tripseal-")
        .tempdir()
        .map_err(|error| Error::writing(&env::temp_dir(), error))
}

fn places() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    // A relative one could be the folder of exports, where anybody may put a file.
    let folders = Vec::from_iter(env::split_paths(&path).filter(|folder| folder.is_absolute()));
    let on_the_path = |name: &Path| Vec::from_iter(folders.iter().map(|folder| folder.join(name)));
    if let Some(chosen) = env::var_os(CHOICE)
        .filter(|chosen| !chosen.is_empty())
        .map(PathBuf::from)
    {
        return if chosen.components().count() > 1 {
            vec![chosen]
        } else {
            on_the_path(&chosen)
        };
    }
    let mut places = ON_THE_PATH
        .map(|name| on_the_path(Path::new(name)))
        .concat();
    places.extend(
        ON_A_MAC
            .map(|name| PathBuf::from(format!("/Applications/{name}.app/Contents/MacOS/{name}"))),
    );
    for folder in ["ProgramFiles(x86)", "ProgramFiles", "LocalAppData"]
        .into_iter()
        .filter_map(env::var_os)
    {
        places.extend(ON_WINDOWS.map(|name| Path::new(&folder).join(name)));
    }
    places
}

/// Chromium does not start as root with its sandbox. The page has no script, and loads nothing.
#[cfg(unix)]
fn is_root(own_folder: &Path) -> bool {
    own_folder
        .metadata()
        .is_ok_and(|folder| std::os::unix::fs::MetadataExt::uid(&folder) == 0)
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
