//! `schemetool watch`

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use schemetool::{DumpFormat, Stage, Until};

use crate::connect::{Connect, seconds};
use crate::library_log::LibraryLog;
use crate::live_output::LiveOutput;
use crate::progress::Progress;
use crate::rows::RowOptions;
use crate::{Outcome, report};

const AFTER_HELP: &str = "\
Examples:
  schemetool watch --conn 'p2tcp://127.0.0.1:4001;app_name=watch' --stream FORTS_TRADE_REPL -t orders_log --values spectra
  schemetool watch --feeds schemes/feeds --stream TRADES -t deal --format csv --duration 2";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_arg("stream", |arg| arg.help("The stream, such as FORTS_POS_REPL")))]
pub struct Args {
    /// The format in which the rows are written
    #[arg(long, default_value = "json")]
    format: LineFormat,

    #[command(flatten)]
    rows: RowOptions,

    /// Stop this many seconds after the stream has opened. Ctrl-C also stops the command
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,

    /// Stop when the stream has sent its snapshot, that is, all the rows that it has now
    #[arg(long)]
    snapshot: bool,

    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    connect: Connect,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LineFormat {
    /// Each row is one line of JSON
    #[value(alias = "jsonl")]
    Json,
    /// All tables go into one tab-separated table
    Tsv,
    /// The output holds one table
    Csv,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let dump = args.rows.dump(match args.format {
        LineFormat::Json => DumpFormat::JsonLines,
        LineFormat::Tsv => DumpFormat::Tsv,
        LineFormat::Csv => DumpFormat::Csv,
    })?;
    let Some(live) = args.connect.live()? else {
        bail!("watch needs --conn URL or --feeds DIR, and --stream NAME");
    };
    let [stream] = args.connect.streams()[..] else {
        bail!("watch takes one stream, since a row does not name its stream; run one watch command for each stream");
    };
    let output = LiveOutput::new().context("cannot use standard output")?;
    let progress = Progress::without_spinner(args.verbose)?;
    let mut monitor = Monitor { progress, output: &output, duration: args.duration, started: None, written: Ok(()) };
    let watched = {
        let _log = LibraryLog::divert(&live)?;
        let until = if args.snapshot { Until::SnapshotEnds } else { Until::Stopped };
        live.watch(stream, &dump, output.clone(), until, |stage, _| monitor.show(stage))
    };
    let written = monitor.written.and_then(|()| output.release());
    // Being stopped in the snapshot is no fault if the reader has had enough.
    if monitor.started.is_some() && output.has_lost_reader() {
        return Ok(Outcome::Done);
    }
    report::diagnostics(&watched?.warnings);
    if !output.has_lost_reader() {
        written.context("cannot write the records")?;
    }
    Ok(Outcome::Done)
}

/// Lets rows through once the stream is open, and says when to stop.
struct Monitor<'a> {
    progress: Progress,
    output: &'a LiveOutput,
    duration: Option<Duration>,
    started: Option<Instant>,
    written: io::Result<()>,
}

impl Monitor<'_> {
    fn show(&mut self, stage: &Stage) -> ControlFlow<()> {
        let mut line = stage.to_string();
        if let Stage::Receiving(address) = stage {
            line = format!("watching {address}");
            if self.started.is_none() {
                self.started = Some(Instant::now());
                self.written = self.output.release();
            }
        }
        let is_over = self.started.is_some_and(|started| {
            self.duration.is_some_and(|duration| started.elapsed() >= duration) || self.output.has_lost_reader()
        });
        if self.progress.show(&line, "").is_break() || is_over || self.written.is_err() {
            self.output.hold();
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}
