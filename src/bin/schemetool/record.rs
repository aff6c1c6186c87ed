//! `schemetool record`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use schemetool::{Stage, Until};

use crate::connect::{Connect, seconds};
use crate::library_log::LibraryLog;
use crate::progress::Progress;
use crate::{Outcome, report};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  schemetool record --conn 'p2tcp://127.0.0.1:4001;app_name=rec' --stream FORTS_TRADE_REPL -o trades.rec"
)]
pub struct Args {
    /// The recording; one that exists is resumed
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Stop this long after the stream opens, not only at Ctrl-C
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,

    /// Stop once the stream has sent all that it has now
    #[arg(long)]
    snapshot: bool,

    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    connect: Connect,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (Some(live), [stream]) = (args.connect.live()?, &args.connect.streams()[..]) else {
        bail!("record needs --conn URL or --feeds DIR, and one --stream NAME");
    };
    ensure!(args.output != Path::new("-"), "a recording cannot go to standard output, since it is resumed; name a file");
    let recorded = {
        let _log = LibraryLog::divert(&live)?;
        let mut progress = Progress::start(args.verbose)?;
        let mut started = None;
        let until = if args.snapshot { Until::SnapshotEnds } else { Until::Stopped };
        live.record(stream, &args.output, until, |stage, records| {
            progress.show(&stage.to_string(), &format!(": {records} records"))?;
            if let Stage::Receiving(_) = stage {
                started.get_or_insert_with(Instant::now);
            }
            let is_over = started.zip(args.duration).is_some_and(|(started, duration)| started.elapsed() >= duration);
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?
    };
    report::diagnostics(&recorded.warnings);
    if args.verbose {
        report::note(format_args!("{} records added to {}", recorded.records, args.output.display()));
    }
    Ok(Outcome::Done)
}
