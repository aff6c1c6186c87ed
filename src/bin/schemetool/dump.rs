//! `schemetool dump`

use std::collections::{BTreeSet, HashMap};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use schemetool::{Diagnostic, Dump, DumpFormat};
use schemetool_model::internal::list_names;
use schemetool_recording::file::{EntryReader, NewFolders};
use schemetool_runtime::{Time, UtcOffset};

use crate::output::{Destination, names_folder};
use crate::rows::RowOptions;
use crate::source::Source;
use crate::{Outcome, progress, report};

const AFTER_HELP: &str = "\
Examples:
  schemetool dump trades.rec -t orders_log
  schemetool dump trades.rec --format parquet -o trades/
  schemetool dump trades.rec --format parquet --values spectra --decimals float --time-unit us -o for_spark/
  schemetool dump trades.rec --format csv -t deal --from 2024-03-01T10:00 --to 2024-03-01T10:05 -o deals.csv
  schemetool dump trades.rec --latest --format tsv > FORTS_TRADE_REPL.tsv";

const DECIMALS_HELP: &str =
    "The type of decimals in JSON and Parquet. In Parquet, exact is DECIMAL and float is the nearest DOUBLE";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_arg("decimals", |arg| arg.help(DECIMALS_HELP)))]
pub struct Args {
    /// The recording to read
    file: PathBuf,

    /// The format in which the rows are written
    #[arg(long, default_value = "json")]
    format: RecordFormat,

    /// Write to this file instead of standard output. If each table gets its own file, name a folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    #[command(flatten)]
    rows: RowOptions,

    /// The unit in which Parquet files hold each row's time of arrival [default: ns]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,

    /// Write only the current row for each replID
    #[arg(long, conflicts_with = "events")]
    latest: bool,

    /// Write only the rows that arrived at this time or later, such as 2024-03-01T10:00:00.250. A time without a zone
    /// is Moscow time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<SystemTime>,

    /// Write only the rows that arrived by the end of this millisecond. With --latest, write the rows that were
    /// current at that moment
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    to: Option<SystemTime>,

    /// Continue after a damaged part of the recording, and warn that the result is incomplete
    #[arg(long)]
    salvage: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum RecordFormat {
    /// Each row is one line of JSON
    #[value(alias = "jsonl")]
    Json,
    /// All tables go into one tab-separated table, which the offline gateway can read as a feed
    Tsv,
    /// The output holds one table. With `-o DIR/`, each table gets its own file
    Csv,
    /// Each table gets its own file, with exact types. This format needs `-o DIR`
    Parquet,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TimeUnit {
    /// Nanoseconds
    Ns,
    /// Microseconds, which Spark can read
    Us,
}

fn parse_time(text: &str) -> Result<SystemTime, String> {
    let millis = Time::parse_at(text, UtcOffset::MOSCOW).and_then(|time| time.to_unix_millis(UtcOffset::MOSCOW));
    let millis = millis.map_err(|cause| cause.to_string())?.ok_or("expected a time such as 2024-03-01T10:00")?;
    let distance = Duration::from_millis(millis.unsigned_abs());
    let time = if millis < 0 {
        SystemTime::UNIX_EPOCH.checked_sub(distance)
    } else {
        SystemTime::UNIX_EPOCH.checked_add(distance)
    };
    time.ok_or_else(|| "the time is out of range".into())
}

pub fn run(args: &Args) -> Result<Outcome> {
    let dump = args.dump()?;
    let output = args.output.as_deref().filter(|path| *path != Path::new("-"));
    let is_parquet = args.format == RecordFormat::Parquet;
    ensure!(output.is_some() || !is_parquet, "Parquet needs a file for each table: name their folder with -o DIR");
    ensure!(is_parquet || args.time_unit.is_none(), "--time-unit is for Parquet; the other formats have milliseconds");
    if output.is_some() {
        // So that no draft is left behind.
        progress::catch_interrupt()?;
    }
    let input = progress::watched(&args.file, output.is_some() || !io::stdout().is_terminal())?;
    let reader = dump.reader(args.file.display().to_string(), input)?;
    let warnings = match output {
        None => dump.write_from(reader, io::stdout().lock())?,
        Some(folder) if is_parquet || (args.format == RecordFormat::Csv && names_folder(folder)) => {
            args.write_tables(&dump, reader, folder)?
        }
        Some(path) => {
            ensure!(
                !names_folder(path),
                "{} names a folder; only the formats Parquet and CSV can write into a folder",
                path.display()
            );
            let mut file = args.destination(path)?;
            let warnings = dump.write_from(reader, &mut file)?;
            file.finish().map(|()| warnings)?
        }
    };
    report::diagnostics(&warnings);
    Ok(Outcome::Done)
}

impl Args {
    fn dump(&self) -> Result<Dump> {
        let mut dump = self.rows.dump(match self.format {
            RecordFormat::Json => DumpFormat::JsonLines,
            RecordFormat::Tsv => DumpFormat::Tsv,
            RecordFormat::Csv | RecordFormat::Parquet => DumpFormat::Csv,
        })?;
        if self.latest {
            dump = dump.latest();
        }
        if self.salvage {
            dump = dump.salvage();
        }
        if self.time_unit == Some(TimeUnit::Us) {
            dump = dump.microseconds();
        }
        // Times are printed to the millisecond, and a printed time must find its own row.
        let end = self.to.map(|time| time + Duration::from_nanos(999_999));
        Ok(end.into_iter().fold(self.from.into_iter().fold(dump, Dump::since), Dump::until))
    }

    fn destination(&self, path: &Path) -> Result<Destination> {
        for input in self.rows.values.paths.iter().chain([&self.file]) {
            ensure!(!Source::file(input).is_same_file(path), "{} is the input; it is not written over", path.display());
        }
        Destination::open(path)
    }

    /// No file appears until all are whole.
    fn write_tables(&self, dump: &Dump, reader: EntryReader, folder: &Path) -> Result<Vec<Diagnostic>> {
        let extension = if self.format == RecordFormat::Parquet { "parquet" } else { "csv" };
        let stems = dump.file_stems(&reader)?;
        let _folders =
            NewFolders::create(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let names: Vec<_> = stems.iter().map(|stem| format!("{stem}.{extension}")).collect();
        let mut files = names.iter().map(|name| self.destination(&folder.join(name))).collect::<Result<Vec<_>>>()?;
        let mut warnings = match self.format {
            RecordFormat::Parquet => dump.write_parquet(reader, &mut files)?,
            _ => dump.write_csv(reader, &mut files)?,
        };
        files.into_iter().try_for_each(Destination::finish)?;
        warnings.extend(warn_of_other_files(folder, extension, &names));
        Ok(warnings)
    }
}

/// Whoever reads the folder would take such files for tables of this recording.
fn warn_of_other_files(folder: &Path, extension: &str, written: &[String]) -> Option<Diagnostic> {
    let by_lower_case: HashMap<_, _> = written.iter().map(|name| (name.to_ascii_lowercase(), name)).collect();
    let mut others = BTreeSet::new();
    for entry in std::fs::read_dir(folder).ok()?.flatten() {
        let path = entry.path();
        // Where the system ignores case, a file that is written over may keep its old spelling.
        let twin = by_lower_case.get(&entry.file_name().to_string_lossy().to_ascii_lowercase());
        let is_written = twin.is_some_and(|name| {
            entry.file_name() == name.as_str() || Source::file(&path).is_same_file(&folder.join(name))
        });
        if !is_written && path.extension().is_some_and(|other| other.eq_ignore_ascii_case(extension)) {
            others.insert(entry.file_name().display().to_string());
        }
    }
    if others.is_empty() {
        return None;
    }
    let names = list_names(others.iter().map(String::as_str));
    let warning =
        Diagnostic::warning(format!("{} also has files that are not from this dump: {names}", folder.display()));
    Some(warning.with_help("remove them, or give each recording a folder of its own".to_owned()))
}
