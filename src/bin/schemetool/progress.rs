//! Progress on a terminal, and Ctrl-C as a request to stop.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use schemetool_model::internal::open_file;
use schemetool_recording::file::{Input, open_recording};
use schemetool_recording::import;

use crate::report;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// At most once in a process. A second Ctrl-C exits at once.
pub fn catch_interrupt() -> Result<()> {
    let on_signal = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(crate::ERROR_STATUS.into());
        }
    };
    ctrlc::set_handler(on_signal).context("cannot catch Ctrl-C")
}

/// It shows only on a terminal, and leaves no trace.
fn bar(is_shown: bool, template: &str) -> Result<ProgressBar> {
    let bar = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
    Ok(bar
        .with_style(ProgressStyle::with_template(template)?.tick_chars("-\\|/ ").progress_chars("=> "))
        .with_finish(ProgressFinish::AndClear))
}

/// The stages of a live stream.
pub struct Progress {
    verbose: bool,
    spinner: ProgressBar,
    stage: String,
}

impl Progress {
    pub fn start(verbose: bool) -> Result<Self> {
        catch_interrupt()?;
        Ok(Self { verbose, spinner: bar(!verbose, "{spinner} {wide_msg}")?, stage: String::new() })
    }

    /// For when rows may go to the same terminal.
    pub fn without_spinner(verbose: bool) -> Result<Self> {
        Ok(Self { spinner: ProgressBar::hidden(), ..Self::start(verbose)? })
    }

    /// Prints above the spinner.
    pub fn warn(&self, message: &str) {
        self.spinner.suspend(|| report::warning(message));
    }

    /// `detail` changes too often to be logged, so only the spinner shows it.
    pub fn show(&mut self, stage: &str, detail: &str) -> ControlFlow<()> {
        if self.verbose && self.stage != stage {
            report::note(stage);
            self.stage = stage.into();
        }
        self.spinner.set_message(format!("{stage}{detail}"));
        self.spinner.tick();
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// A recording that shows how far each pass over it has come, and fails once Ctrl-C has been caught.
pub fn watched(path: &Path, is_shown: bool) -> Result<Box<dyn Input>> {
    let file = open_recording(path)?;
    let bar = reading_bar(file.metadata()?.len(), is_shown)?;
    Ok(Box::new(Interruptible(bar.wrap_read(file))))
}

/// For so many bytes.
pub fn reading_bar(length: u64, is_shown: bool) -> Result<ProgressBar> {
    /// Less is read before a person could see the bar.
    const LONG: u64 = 16 << 20;
    let bar = bar(is_shown && length >= LONG, "reading [{wide_bar}] {bytes}/{total_bytes}")?;
    bar.set_length(length);
    Ok(bar)
}

/// One of several files that share a bar. If it is read again, its part of the bar starts again.
pub struct WatchedFile {
    path: PathBuf,
    name: String,
    bar: ProgressBar,
    /// How much of the bar is this file's.
    shown: Cell<u64>,
}

impl WatchedFile {
    pub fn new(path: &Path, bar: &ProgressBar) -> Self {
        Self { path: path.into(), name: path.display().to_string(), bar: bar.clone(), shown: Cell::new(0) }
    }
}

impl import::Input for WatchedFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn open(&self) -> Result<Box<dyn Read + '_>, schemetool::Error> {
        Ok(Box::new(Interruptible(Pass { watched: self, file: open_file(&self.path)?, position: 0 })))
    }
}

struct Pass<'a> {
    watched: &'a WatchedFile,
    file: File,
    position: u64,
}

impl Read for Pass<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.position += length as u64;
        let WatchedFile { bar, shown, .. } = self.watched;
        bar.set_position(bar.position() - shown.replace(self.position) + self.position);
        Ok(length)
    }
}

/// Fails once Ctrl-C has been caught.
pub fn check_interrupt() -> io::Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

struct Interruptible<R>(R);

impl<R: Read> Read for Interruptible<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_interrupt()?;
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for Interruptible<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}
