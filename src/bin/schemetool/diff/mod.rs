//! `schemetool diff`

mod folders;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemetool::{Diff, Scheme, Selection};
use schemetool_model::internal::Encoding;

use self::report::Compared;
use crate::connect::Connect;
use crate::source::{Source, Subset};
use crate::{Outcome, output};

const AFTER_HELP: &str = "\
Examples:
  schemetool diff old/pos.ini new/pos.ini
  schemetool diff old.ini new.ini -t orders_log --fields orders_log=price,amount
  schemetool diff old.ini new.ini --renamed FutAddOrder=AddOrder --renamed FutAddOrder.isin=isin_id
  schemetool diff old/ new/
  schemetool diff --client mine.ini --conn 'p2tcp://127.0.0.1:4001;app_name=stool' --stream FORTS_POS_REPL

The exit status is 1 if a change breaks programs, and 0 if no change does.
If two files have no differences, the command prints nothing.";

#[derive(clap::Args)]
#[command(
    after_help = AFTER_HELP,
    mut_arg("tables", |tables| tables.help("Report only the changes to these tables")),
    mut_arg("fields", |fields| fields.help("Report only the changes to these fields of a table (repeatable)")),
)]
pub struct Args {
    /// The scheme file that your program was built with, or a folder of such files
    old: PathBuf,

    /// The scheme file of the new release, or a folder of such files
    #[arg(required_unless_present = "live", conflicts_with = "live")]
    new: Option<PathBuf>,

    /// The scheme to take from OLD
    #[arg(long, value_name = "NAME")]
    old_scheme: Option<String>,

    /// The scheme to take from NEW
    #[arg(long, value_name = "NAME", conflicts_with = "live")]
    new_scheme: Option<String>,

    #[command(flatten)]
    subset: Subset,

    /// Treat a table as renamed. For a renamed field, write TABLE.old=new (repeatable)
    #[arg(long, value_name = "OLD=NEW", value_parser = parse_rename)]
    renamed: Vec<(String, String)>,

    /// Treat OLD as a client scheme, which has its own layout, and check it against the server's scheme NEW
    #[arg(long)]
    client: bool,

    /// Exit with status 1 on any change, even a harmless change
    #[arg(long)]
    strict: bool,

    /// The format of the report
    #[arg(long, default_value = "text")]
    format: ReportFormat,

    #[command(flatten)]
    connect: Connect,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
}

fn parse_rename(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text.split_once('=').ok_or("expected OLD=NEW for a table, or TABLE.old=new for a field")?;
    Ok((old.trim().into(), new.trim().into()))
}

pub fn run(args: &Args) -> Result<Outcome> {
    let diff = Diff::new().limit_to(args.subset.selection());
    let diff = args.renamed.iter().fold(diff, |diff, (old, new)| diff.renamed(old, new));
    let diff = if args.client { diff.client() } else { diff };
    let files = match args.new.as_deref().filter(|new| new.is_dir() || args.old.is_dir()) {
        Some(new) => {
            ensure!(args.old.is_dir() && new.is_dir(), "compare two files or two folders, not one of each");
            ensure!(args.old_scheme.is_none() && args.new_scheme.is_none(), "to choose a scheme, compare two files");
            folders::compare(&diff, &args.old, new, args.connect.encoding())?
        }
        None => {
            let (old, new) = args.read_both()?;
            vec![Compared { file: None, changes: diff.compare(&old, &new)?, names_schemes: old.len() > 1 }]
        }
    };
    match args.format {
        ReportFormat::Text => output::styled(&report::text(&files)),
        ReportFormat::Json => output::to_stdout(report::json(&files)?.as_bytes()),
    }?;
    let differs = |file: &Compared| file.breaks() || (args.strict && !file.changes.is_empty());
    Ok(if files.iter().any(Compared::is_faulty) {
        Outcome::Faulty
    } else if files.iter().any(differs) {
        Outcome::Differs
    } else {
        Outcome::Done
    })
}

impl Args {
    fn read_both(&self) -> Result<(Vec<Scheme>, Vec<Scheme>)> {
        let (mut old, _) = read(&self.old, self.old_scheme.as_deref(), self.connect.encoding())?;
        let (new, is_new_chosen) = match self.connect.live()? {
            Some(live) => (self.connect.fetch(&live, &Selection::new(), false)?, true),
            None => read(
                self.new.as_deref().context("name the new file, or a stream with --conn or --feeds")?,
                self.new_scheme.as_deref(),
                self.connect.encoding(),
            )?,
        };
        // The old schemes that were not asked about are not thereby removed.
        let has_pair = |scheme: &Scheme| new.iter().any(|other| other.name() == scheme.name());
        if is_new_chosen && old.iter().any(has_pair) {
            old.retain(has_pair);
        }
        // What a scheme string cannot say, such as an empty default, is no difference from one.
        let is_string =
            |operand: &PathBuf| Source::parse(operand, Encoding::default()).is_ok_and(|source| source.is_string());
        if self.new.iter().chain([&self.old]).any(is_string) {
            let as_said = |scheme: &Scheme| Scheme::from_scheme_string(scheme.name(), &scheme.to_scheme_string());
            return Ok((
                old.iter().map(as_said).collect::<Result<_, _>>()?,
                new.iter().map(as_said).collect::<Result<_, _>>()?,
            ));
        }
        Ok((old, new))
    }
}

/// The schemes, and whether one was chosen by name.
fn read(operand: &Path, name: Option<&str>, encoding: Encoding) -> Result<(Vec<Scheme>, bool)> {
    let source = Source::parse(operand, encoding)?.asked_for(name);
    let is_chosen = name.or(source.scheme()).is_some();
    let selection = if is_chosen {
        name.into_iter().fold(Selection::new(), Selection::scheme)
    } else {
        Selection::new().all_schemes()
    };
    Ok((source.read(selection)?, is_chosen))
}
