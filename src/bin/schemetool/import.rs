//! `schemetool import`

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indicatif::ProgressBar;
use schemetool::{Diagnostic, Scheme, SchemeFile, Selection};
use schemetool_model::internal::{Encoding, decode_text, open_file, read_bounded};
use schemetool_recording::file::NewFolders;
use schemetool_recording::import::{Input, Output, import_table, qscalp};

use crate::output::Destination;
use crate::progress::{self, WatchedFile};
use crate::source::Source;
use crate::{Outcome, report};

const AFTER_HELP: &str = "\
Examples:
  schemetool import SiH4.2024-03-01.OrdLog.qsh RIH4.2024-03-01.OrdLog.qsh -o day/
  schemetool import tables/TRADES.tsv -o day/";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The QScalp order logs (plain or gzipped) and feed tables to import. A table NAME.tsv needs its scheme in
    /// NAME.ini, in the same folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write to this folder. The order logs become FORTS_ORDLOG_REPL.rec and exchange.ini, and each feed table
    /// becomes NAME.rec
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The encoding of the feed tables, such as windows-1251 [default: $SCHEMETOOL_ENCODING, then UTF-8]
    #[arg(long, value_name = "NAME", value_parser = str::parse::<Encoding>)]
    encoding: Option<Encoding>,
}

/// What one recording is made from.
enum Origin<'a> {
    Logs(Vec<&'a Path>),
    Table(&'a Path, Scheme),
}

/// A recording to be made.
struct Job<'a> {
    path: PathBuf,
    origin: Origin<'a>,
}

/// What has been written, and is not yet in its place.
#[derive(Default)]
struct Drafts {
    files: Vec<Destination>,
    warnings: Vec<Diagnostic>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let folder = &args.output;
    ensure!(folder != Path::new("-"), "an import cannot go to standard output; name a folder");
    let size = args.total_size()?;
    let jobs = args.jobs()?;
    progress::catch_interrupt()?;
    let _folders =
        NewFolders::create(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let drafts = args.write(&jobs, &progress::reading_bar(size, true)?)?;
    progress::check_interrupt()?;
    for file in drafts.files {
        file.finish()?;
    }
    report::diagnostics(&drafts.warnings);
    Ok(Outcome::Done)
}

impl Args {
    fn total_size(&self) -> Result<u64> {
        let mut size = 0;
        for path in &self.files {
            let file = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(!file.is_dir(), "{} is a folder; name the files in it", path.display());
            ensure!(file.is_file(), "{} is not a regular file, and an import may read it twice", path.display());
            size += file.len();
        }
        Ok(size)
    }

    fn jobs(&self) -> Result<Vec<Job<'_>>> {
        let is_table = |path: &&Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("tsv"));
        let (tables, logs): (Vec<_>, Vec<_>) = self.files.iter().map(PathBuf::as_path).partition(is_table);
        let mut inputs = self.files.clone();
        let mut jobs = Vec::new();
        // In lower case, since some systems ignore it.
        let mut streams = HashMap::new();
        if let Some(&first) = logs.first() {
            streams.insert(qscalp::STREAM.to_lowercase(), first);
            jobs.push(Job { path: self.recording(qscalp::STREAM), origin: Origin::Logs(logs) });
        }
        for table in tables {
            let stream = table.file_stem().and_then(|stem| stem.to_str());
            let stream = stream.with_context(|| format!("the name of {} is not valid UTF-8", table.display()))?;
            let path = self.recording(stream);
            if let Some(other) = streams.insert(stream.to_lowercase(), table) {
                bail!("{} and {} would both become {}", other.display(), table.display(), path.display());
            }
            let ini = table.with_extension("ini");
            ensure!(ini.exists(), "{} needs its scheme in {}", table.display(), ini.display());
            jobs.push(Job { path, origin: Origin::Table(table, read_scheme(&ini, stream)?) });
            inputs.push(ini);
        }
        for Job { path, .. } in &jobs {
            let is_input = inputs.iter().any(|input| Source::file(input).is_same_file(path));
            ensure!(!is_input, "{} is an input; it is not written over", path.display());
        }
        Ok(jobs)
    }

    fn recording(&self, stream: &str) -> PathBuf {
        self.output.join(format!("{stream}.rec"))
    }

    fn encoding(&self) -> Result<Encoding> {
        match (self.encoding, std::env::var("SCHEMETOOL_ENCODING")) {
            (None, Ok(name)) if !name.is_empty() => {
                name.parse().map_err(|cause| anyhow!("SCHEMETOOL_ENCODING: {cause}"))
            }
            (given, _) => Ok(given.unwrap_or_default()),
        }
    }

    fn write(&self, jobs: &[Job<'_>], bar: &ProgressBar) -> Result<Drafts> {
        let mut drafts = Drafts::default();
        for Job { path, origin } in jobs {
            let mut file = Destination::open(path)?;
            let output = Output { name: &path.display().to_string(), file: &mut file };
            match origin {
                Origin::Table(table, scheme) => {
                    let input = WatchedFile::new(table, bar);
                    drafts.warnings.extend(import_table(scheme, &input, self.encoding()?, output)?);
                }
                Origin::Logs(logs) => {
                    let logs = Vec::from_iter(logs.iter().map(|log| WatchedFile::new(log, bar)));
                    let imported = qscalp::import(&Vec::from_iter(logs.iter().map(|log| log as &dyn Input)), output)?;
                    drafts.warnings.extend(imported.warnings);
                    drafts.add_settings(&self.output.join("exchange.ini"), &imported.settings)?;
                }
            }
            drafts.files.push(file);
        }
        Ok(drafts)
    }
}

impl Drafts {
    /// A file that is there has its user's edits, so it is only compared.
    fn add_settings(&mut self, path: &Path, settings: &qscalp::Settings) -> Result<()> {
        let name = path.display().to_string();
        if path.exists() {
            ensure!(path.is_file(), "{name} is not a regular file");
            let ini = decode_text(&name, &read_bounded(&name, open_file(path)?)?)?;
            self.warnings.extend(settings.compare(&name, &ini));
        } else {
            let mut file = Destination::open(path)?;
            file.write_all(settings.to_ini().as_bytes()).with_context(|| format!("cannot write {name}"))?;
            self.files.push(file);
        }
        Ok(())
    }
}

/// The file's only scheme, or that of the stream's name, as the gateway chooses.
fn read_scheme(path: &Path, stream: &str) -> Result<Scheme> {
    let file = SchemeFile::open(path)?;
    let selection = if file.scheme_names().len() > 1 { Selection::new().scheme(stream) } else { Selection::new() };
    file.select(&selection)?.schemes.pop().with_context(|| format!("{} has no scheme", path.display()))
}
