//! A spinner on a terminal, and Ctrl-C as a request to stop.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::report;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Progress {
    verbose: bool,
    spins: bool,
    ticks: usize,
    stage: String,
    drawn_width: usize,
}

impl Progress {
    /// At most once in a process. A second Ctrl-C exits at once.
    pub fn start(verbose: bool) -> Result<Self> {
        let on_signal = || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(crate::ERROR_STATUS.into());
            }
        };
        ctrlc::set_handler(on_signal).context("cannot catch Ctrl-C")?;
        Ok(Self {
            verbose,
            spins: !verbose && io::stderr().is_terminal(),
            ticks: 0,
            stage: String::new(),
            drawn_width: 0,
        })
    }

    /// `detail` changes too often to be logged, so only the spinner shows it.
    pub fn show(&mut self, stage: &str, detail: &str) -> ControlFlow<()> {
        if self.verbose && self.stage != stage {
            report::note(stage);
            self.stage = stage.into();
        }
        self.ticks += 1;
        self.draw(&format!("{} {stage}{detail}", ['-', '\\', '|', '/'][self.ticks % 4]));
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn draw(&mut self, line: &str) {
        if self.spins {
            // A line that wrapped could not be overwritten.
            _ = write!(io::stderr(), "\r{line:width$.79}\r", width = self.drawn_width);
            self.drawn_width = line.chars().count().min(79);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.draw("");
    }
}
