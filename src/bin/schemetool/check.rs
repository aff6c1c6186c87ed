//! `schemetool check`

use std::path::PathBuf;

use anyhow::Result;
use schemetool::{Diagnostic, SchemeFile, Selection, Severity};
use schemetool_recording::file::AtDamage;
use schemetool_recording::summary::Summary;

use crate::connect::Connect;
use crate::source::{self, Source, ValuesFiles};
use crate::{Outcome, report, summary};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  schemetool check schemes/*.ini\n  schemetool check --values mine.values.ini schemes/*.ini\n\nThe exit status is 2 if a file has a fault. Otherwise it is 0, even if there are warnings."
)]
pub struct Args {
    /// The scheme files, values files or recordings to check; `-` reads standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["live", "paths"])]
    files: Vec<PathBuf>,

    #[command(flatten)]
    values: ValuesFiles,

    #[command(flatten)]
    connect: Connect,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let fetch = |live| source::as_file("<stream>", &args.connect.fetch(&live, &Selection::new(), false)?);
    let fetched = args.connect.live()?.map(fetch);
    let mut is_faulty = false;
    let mut tell = |found: Result<Vec<Diagnostic>>| {
        match &found {
            Ok(diagnostics) => report::diagnostics(diagnostics),
            Err(error) => report::error(error),
        }
        is_faulty |= !found.is_ok_and(|found| found.iter().all(|each| each.severity() == Severity::Warning));
    };
    let mut schemes = Vec::new();
    for file in args.files.iter().map(|path| open(&Source::parse(path, args.connect.encoding())?)).chain(fetched) {
        if let (Ok(file), false) = (&file, args.values.paths.is_empty()) {
            schemes.extend(file.scheme_names().into_iter().flat_map(|name| file.scheme(name)));
        }
        tell(file.map(|file| file.check()));
    }
    let has_schemes = !schemes.is_empty();
    tell(args.values.read().and_then(|values| Ok(if has_schemes { values.apply(&mut schemes)? } else { Vec::new() })));
    Ok(if is_faulty { Outcome::Faulty } else { Outcome::Done })
}

/// A recording is read to its end, since damage and revisions that do not rise are faults too.
fn open(source: &Source) -> Result<SchemeFile> {
    if let Some(path) = source.recording() {
        let Summary { tail, out_of_order, .. } = summary::read(path, AtDamage::Fail)?;
        if tail > 0 {
            report::warning(format_args!("{}: the last {tail} bytes were never committed", path.display()));
        }
        if let Some((count, first)) = out_of_order {
            let message = format!("{}: the revision does not rise in {count} of the rows; {first}", path.display());
            let help = "`dump` gives every row, but a replay that is reopened skips such rows".to_owned();
            return Err(schemetool::Error::from(Diagnostic::error(message).with_help(help)).into());
        }
    }
    source.open()
}
