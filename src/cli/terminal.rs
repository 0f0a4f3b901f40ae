//! Everything printed goes through here, so that it fits the window and no data can steer the terminal.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::ingest::Progress;
use crate::model::words::{clip_to, inert, is_steering};

/// Longer lines of prose are hard to read, however wide the window.
const MAX_PROSE_WIDTH: usize = 100;
/// A library's message may quote the whole of a line that it could not read.
const MAX_REMARK_CHARS: usize = 4000;

pub struct Terminal {
    out: BufWriter<Stdout>,
    /// `None` for a pipe or a file, where nothing is wrapped.
    pub width: Option<usize>,
    is_styled: bool,
    is_blank: bool,
    failure: Option<io::Error>,
}

impl Terminal {
    pub fn new() -> Self {
        let is_terminal = io::stdout().is_terminal();
        let measured =
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let declared = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok());
        let is_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_none_or(|term| term == "dumb");
        Self {
            out: BufWriter::new(io::stdout()),
            width: declared.or(measured).map(|width| width.max(20)),
            is_styled: is_terminal && !is_plain,
            is_blank: true,
            failure: None,
        }
    }

    /// For text that is safe as it stands, or is meant for another program.
    pub fn raw(&mut self, bytes: &[u8]) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(bytes).err();
        }
        self.is_blank = false;
    }

    /// Never wrapped, so that it can be copied.
    pub fn line(&mut self, text: &str) {
        self.raw((inert(text) + "\n").as_bytes());
    }

    /// An empty line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.is_blank {
            self.raw(b"\n");
        }
        self.is_blank = true;
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        let (on, off) = if self.is_styled {
            ("\x1b[1m", "\x1b[0m")
        } else {
            ("", "")
        };
        self.raw(format!("{on}{}{off}\n", inert(text)).as_bytes());
    }

    pub fn paragraph(&mut self, text: &str) {
        self.hanging("", text);
    }

    /// `text` wrapped under itself, after `lead`.
    pub fn hanging(&mut self, lead: &str, text: &str) {
        let indent = " ".repeat(lead.chars().count());
        let width = self
            .width
            .map_or(usize::MAX / 2, |width| width.min(MAX_PROSE_WIDTH));
        let options = textwrap::Options::new(width)
            .initial_indent(lead)
            .subsequent_indent(&indent)
            .break_words(false);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
        self.raw((textwrap::fill(&inert(text), options) + "\n").as_bytes());
    }

    /// JSON escapes most control characters, but not all that a terminal obeys.
    pub fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        let mut text = String::new();
        for c in serde_json::to_string_pretty(value)?.chars() {
            if c != '\n' && is_steering(c) {
                text += &format!("\\u{:04x}", u32::from(c))
            } else {
                text.push(c)
            }
        }
        self.raw((text + "\n").as_bytes());
        Ok(())
    }

    /// Whether the reader has gone, as `head` does. That is no error.
    pub fn is_closed(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.failure.is_none() {
            self.failure = self.out.flush().err();
        }
        self.failure.as_ref().map_or(Ok(()), |failure| {
            Err(Error::Failed(format!(
                "cannot write the output: {failure}."
            )))
        })
    }

    pub fn report(&mut self, error: &Error) {
        let _ = self.finish();
        self.remark(&format!("error: {error}"));
    }

    /// To standard error.
    pub fn remark(&self, text: &str) {
        let lines: Vec<String> = text
            .lines()
            .map(|line| inert(&clip_to(line, MAX_REMARK_CHARS)))
            .collect();
        let _ = writeln!(io::stderr(), "{}", lines.join("\n  "));
    }
}

/// Runs `work` with a spinner on standard error, which shows only on a terminal.
pub fn with_progress<T>(work: impl FnOnce(Progress<'_>) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
        .unwrap_or(ProgressStyle::default_spinner());
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    let outcome = work(&|stage| bar.set_message(inert(stage)));
    bar.finish_and_clear();
    outcome
}
