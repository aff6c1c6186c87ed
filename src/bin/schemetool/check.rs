//! `schemetool check`

use std::path::PathBuf;

use anyhow::Result;
use schemetool::{Diagnostic, Format, Generator, SchemeFile, Selection, Severity};

use crate::connect::Connect;
use crate::source::Source;
use crate::{Outcome, report};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  schemetool check schemes/*.ini\n\nExit status: 2 if there is a fault, 0 with warnings or none."
)]
pub struct Args {
    /// Scheme files, or `-` for standard input
    #[arg(value_name = "FILE", required_unless_present = "live")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    connect: Connect,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let fetched = args.connect.live()?.map(|live| {
        // As a file, so that each warning has a line to show.
        let ini = Generator::new(Format::Ini).generate(&args.connect.fetch(&live, &Selection::new(), false)?)?;
        anyhow::Ok(SchemeFile::from_bytes("<stream>", ini.as_bytes())?)
    });
    let mut outcome = Outcome::Done;
    for file in args.files.iter().map(|path| Source::parse(path)?.open()).chain(fetched) {
        let found = file.map(|file| file.check());
        match &found {
            Ok(diagnostics) => report::diagnostics(diagnostics),
            Err(error) => report::error(error),
        }
        if !found
            .is_ok_and(|found| found.iter().map(Diagnostic::severity).all(|severity| severity == Severity::Warning))
        {
            outcome = Outcome::Faulty;
        }
    }
    Ok(outcome)
}
