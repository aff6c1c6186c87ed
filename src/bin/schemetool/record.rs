//! `schemetool record`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use schemetool::{Diagnostic, Stage, Until};

use crate::connect::{Connect, seconds};
use crate::library_log::LibraryLog;
use crate::output::names_folder;
use crate::progress::Progress;
use crate::{Outcome, report};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  schemetool record --conn 'p2tcp://127.0.0.1:4001;app_name=rec' --stream FORTS_TRADE_REPL -o trades.rec\n  schemetool record --conn 'p2tcp://127.0.0.1:4001;app_name=rec' --stream FORTS_TRADE_REPL --stream FORTS_POS_REPL -o day/\n\nEach row is recorded with the time at which it arrives. To keep the times in a feed table, use `schemetool import`."
)]
pub struct Args {
    /// Write to this recording, or to NAME.rec for each stream in this folder. An existing recording is continued
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,

    /// Stop this many seconds after every stream has opened. Ctrl-C also stops the command
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,

    /// Stop when each stream has sent its snapshot, that is, all the rows that it has now
    #[arg(long)]
    snapshot: bool,

    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    connect: Connect,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let Some(live) = args.connect.live()? else {
        bail!("record needs --conn URL or --feeds DIR, and --stream NAME");
    };
    let streams = args.connect.streams();
    ensure!(
        args.output != Path::new("-"),
        "a recording cannot go to standard output, since it is resumed; name a file"
    );
    ensure!(
        streams.len() == 1 || !args.output.is_file(),
        "{} is a file, and several streams need a folder",
        args.output.display()
    );
    ensure!(
        !args.connect.has_feeds_in(&args.output),
        "{} is the folder of the feeds, where each recording would take its own feed's place",
        args.output.display()
    );
    let recorded = {
        let _log = LibraryLog::divert(&live)?;
        let mut monitor = Monitor { progress: Progress::start(args.verbose)?, duration: args.duration, started: None };
        let until = if args.snapshot { Until::SnapshotEnds } else { Until::Stopped };
        let progress = |stage: &Stage, records| monitor.show(stage, records);
        match streams[..] {
            [stream] if !names_folder(&args.output) => live.record(stream, &args.output, until, progress)?,
            _ => live.record_folder(&streams, &args.output, until, progress)?,
        }
    };
    report::diagnostics(&recorded.warnings);
    if args.verbose {
        report::note(format_args!("{} records added to {}", recorded.records, args.output.display()));
    }
    Ok(Outcome::Done)
}

/// Shows progress, and ends the recording after `--duration`.
struct Monitor {
    progress: Progress,
    duration: Option<Duration>,
    started: Option<Instant>,
}

impl Monitor {
    fn show(&mut self, stage: &Stage, records: u64) -> ControlFlow<()> {
        let mut line = stage.to_string();
        match stage {
            Stage::Receiving(addresses) => {
                self.started.get_or_insert_with(Instant::now);
                // Their names would push the count off the line.
                if let count @ 2.. = addresses.split(", ").count() {
                    line = format!("recording {count} streams");
                }
            }
            Stage::StreamFailed { error, .. } => {
                let causes = Vec::from_iter(error.diagnostics().iter().map(Diagnostic::message));
                self.progress.warn(&format!("{stage}, and the others go on: {}", causes.join("; ")));
            }
            _ => {}
        }
        self.progress.show(&line, &format!(": {records} records"))?;
        match self.started.zip(self.duration) {
            Some((started, duration)) if started.elapsed() >= duration => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}
