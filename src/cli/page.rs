//! A page that `--output` names, as HTML or PDF.

use std::path::{Path, PathBuf};

use super::terminal::Terminal;
use crate::answer::watch::Watch;
use crate::documents::pdf::{Browser, NO_BROWSER};
use crate::error::{Error, Result};

pub struct PageFile {
    /// It ends in .html where a PDF was asked for and there is no browser.
    pub path: PathBuf,
    browser: Option<Browser>,
    lacks_browser: bool,
}

impl PageFile {
    pub fn new(output: &Path) -> Result<Self> {
        let is_pdf = output
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("pdf"));
        let browser = if is_pdf { Browser::find()? } else { None };
        let lacks_browser = is_pdf && browser.is_none();
        let path = if lacks_browser {
            output.with_extension("html")
        } else {
            output.into()
        };
        Ok(Self {
            path,
            browser,
            lacks_browser,
        })
    }

    pub fn contents(&self, html: String) -> Result<Vec<u8>> {
        let Some(browser) = &self.browser else {
            return Ok(html.into());
        };
        let printed = browser.print(&html, &Watch::default());
        printed.map_err(|error| {
            Error::Failed(format!(
                "{error} Name an .html file with --output, and print that."
            ))
        })
    }

    pub fn note(&self, terminal: &mut Terminal) {
        if self.lacks_browser {
            terminal.hanging("Note: ", NO_BROWSER);
        }
    }
}
