//! `schemetool report`

// A part uses only the parts below it.
//
// text.rs, page.rs    the report as text, and as HTML with the pictures of chart.rs
// figures.rs          the report as data, which is also its JSON
// replay.rs           the second reading: all deals and prices in the order of time
// books.rs            the positions of one run, and what each deal, price and session does to them
// run.rs              the first reading: sessions, instruments, opening positions and orders
// the rest            a folder's files, repeated ids, running totals, thinned curves and the axis of time

mod books;
mod chart;
mod curve;
mod figures;
mod folder;
mod orders;
mod page;
mod replay;
mod run;
mod seen;
mod text;
mod timeline;
mod totals;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemetool_recording::file::is_recording;

use self::figures::Report;
use self::folder::Folder;
use self::run::Run;
use crate::{Outcome, output, report};

const AFTER_HELP: &str = "\
Examples:
  schemetool report day/
  schemetool report out/* -o report.html
  schemetool report day/ --format json

Each folder must have recordings of FORTS_TRADE_REPL and FORTS_REFDATA_REPL. It should also have recordings of
FORTS_POS_REPL and FORTS_COMMON_REPL. For a live day, `schemetool record` writes the recordings. For a simulated day,
the offline gateway writes them if you set the variable SCHEMETOOL_RECORD.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The folders that hold recordings of your own streams, in any order
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// The format in which the figures are printed
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Also write an HTML page with charts. The page can be viewed without a network
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if let Some(path) = &args.output {
        ensure!(!output::names_folder(path), "{} is a folder; name a file for the page", path.display());
        ensure!(!is_recording(path), "{} is a recording; it is not written over", path.display());
    }
    let mut warnings = Vec::new();
    let runs = Run::survey_all(Folder::find_all(&args.folders)?, &mut warnings)?;
    let totals = replay::replay(&runs, &mut warnings)?;
    let figures = Report::new(&runs, &totals, warnings);
    for warning in &figures.warnings {
        report::warning(text::printable(warning));
    }
    if let Some(path) = &args.output {
        output::to_file(path, page::render(&figures, &totals)?.as_bytes())?;
    }
    match args.format {
        Format::Text => output::styled(&text::render(&figures))?,
        Format::Json => output::to_stdout((serde_json::to_string_pretty(&figures)? + "\n").as_bytes())?,
    }
    Ok(Outcome::Done)
}
