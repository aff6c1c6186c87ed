//! `schemetool dump`

use std::path::PathBuf;

use anyhow::Result;
use schemetool::{Dump, DumpFormat};

use crate::{Outcome, report, source};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  schemetool dump trades.rec -t orders_log\n  schemetool dump trades.rec --latest --format tsv > FORTS_TRADE_REPL.tsv"
)]
pub struct Args {
    /// A recording
    file: PathBuf,

    /// JSON Lines, or one table that the offline gateway takes as a feed
    #[arg(long, default_value = "json")]
    format: RecordFormat,

    /// Only these tables
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    tables: Vec<String>,

    /// Only the current row for each replID
    #[arg(long)]
    latest: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RecordFormat {
    #[value(alias = "jsonl")]
    Json,
    Tsv,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut dump = Dump::new(match args.format {
        RecordFormat::Json => DumpFormat::JsonLines,
        RecordFormat::Tsv => DumpFormat::Tsv,
    });
    if !args.tables.is_empty() {
        dump = dump.tables(source::names(args.tables.iter().map(String::as_str)));
    }
    if args.latest {
        dump = dump.latest();
    }
    report::diagnostics(&dump.write(&args.file, std::io::stdout().lock())?);
    Ok(Outcome::Done)
}
