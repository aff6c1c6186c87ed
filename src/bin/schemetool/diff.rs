//! `schemetool diff`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::styling::AnsiColor;
use schemetool::{Change, Diff, Impact, Scheme, Selection};

use crate::connect::Connect;
use crate::grid::BOLD;
use crate::source::{Source, Subset};
use crate::{Outcome, output};

const AFTER_HELP: &str = "\
Examples:
  schemetool diff old/pos.ini new/pos.ini
  schemetool diff old.ini new.ini -t orders_log --fields orders_log=price,amount
  schemetool diff --client mine.ini --conn 'p2tcp://127.0.0.1:4001;app_name=stool' --stream FORTS_POS_REPL

Exit status: 1 if anything breaks, otherwise 0. With no change, nothing is printed.";

#[derive(clap::Args)]
#[command(
    after_help = AFTER_HELP,
    mut_arg("tables", |tables| tables.help("Only changes to these tables")),
    mut_arg("fields", |fields| fields.help("Only changes to these fields of a table (repeatable)")),
)]
pub struct Args {
    /// The scheme file that your program was built with
    old: PathBuf,

    /// The new release's scheme file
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

    /// OLD is a client scheme, with its own layout, to be opened against the server's scheme NEW
    #[arg(long)]
    client: bool,

    /// Exit with 1 on any change
    #[arg(long)]
    strict: bool,

    /// The form of the report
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

pub fn run(args: &Args) -> Result<Outcome> {
    let (old, new) = args.read_both()?;
    let diff = Diff::new().limit_to(args.subset.selection());
    let changes = if args.client { diff.client() } else { diff }.compare(&old, &new)?;
    let breaks = changes.iter().any(|change| change.impact != Impact::Notice);
    match args.format {
        ReportFormat::Text => output::styled(&text(&changes, old.len() > 1)),
        ReportFormat::Json => output::to_stdout(json(&changes, breaks)?.as_bytes()),
    }?;
    Ok(if breaks || (args.strict && !changes.is_empty()) { Outcome::Differs } else { Outcome::Done })
}

impl Args {
    fn read_both(&self) -> Result<(Vec<Scheme>, Vec<Scheme>)> {
        let (mut old, _) = read(&self.old, self.old_scheme.as_deref())?;
        let (new, is_new_chosen) = match self.connect.live()? {
            Some(live) => (self.connect.fetch(&live, &Selection::new(), false)?, true),
            None => read(
                self.new.as_deref().context("name the new file, or a stream with --conn or --feeds")?,
                self.new_scheme.as_deref(),
            )?,
        };
        // The old schemes that were not asked about are not thereby removed.
        let has_pair = |scheme: &Scheme| new.iter().any(|other| other.name() == scheme.name());
        if is_new_chosen && old.iter().any(has_pair) {
            old.retain(has_pair);
        }
        Ok((old, new))
    }
}

/// The schemes, and whether one was chosen by name.
fn read(operand: &Path, name: Option<&str>) -> Result<(Vec<Scheme>, bool)> {
    let source = Source::parse(operand)?;
    let is_chosen = name.or(source.scheme()).is_some();
    let selection = if is_chosen {
        name.into_iter().fold(Selection::new(), Selection::scheme)
    } else {
        Selection::new().all_schemes()
    };
    Ok((source.read(selection)?, is_chosen))
}

/// An impact's heading, its colour, and its word in JSON.
fn describe(impact: Impact) -> (&'static str, AnsiColor, &'static str) {
    match impact {
        Impact::BreaksReaders => ("Breaks every reader", AnsiColor::Red, "breaks-readers"),
        Impact::BreaksStructs => {
            ("Breaks compiled structs, but not binding by name", AnsiColor::Yellow, "breaks-structs")
        }
        _ => ("Harmless, or worth a look", AnsiColor::Green, "notice"),
    }
}

fn text(changes: &[Change], names_schemes: bool) -> String {
    let line = |change: &Change| {
        let place = match &change.table {
            Some(table) if names_schemes => format!("{}.{table}", change.scheme),
            table => table.as_ref().unwrap_or(&change.scheme).clone(),
        };
        format!("  {BOLD}{place}{BOLD:#}: {}\n", change.message)
    };
    // Tables that only come or go share a line, once there are several.
    let is_bare =
        |change: &Change| matches!(change.kind, "table-added" | "table-removed") && change.renamed_to.is_none();
    let shared_line = |run: &[&Change]| match run {
        [first, _, _, ..] => {
            let verb = &first.kind["table-".len()..];
            let tables = Vec::from_iter(run.iter().flat_map(|change| change.table.as_deref()));
            format!("  {BOLD}{}{BOLD:#}: {} tables are {verb}: {}\n", first.scheme, run.len(), tables.join(", "))
        }
        few => few.iter().copied().map(line).collect(),
    };
    let section = |group: &[Change]| {
        let (heading, color, _) = describe(group[0].impact);
        let (bare, others): (Vec<_>, Vec<_>) = group.iter().partition(|change| is_bare(change));
        let lines: String =
            others.into_iter().map(line).chain(bare.chunk_by(|a, b| a.scheme == b.scheme).map(shared_line)).collect();
        let style = color.on_default().bold();
        format!("{style}{heading} ({}){style:#}\n{lines}", group.len())
    };
    changes.chunk_by(|a, b| a.impact == b.impact).map(section).collect::<Vec<_>>().join("\n")
}

fn json(changes: &[Change], breaks: bool) -> Result<String> {
    let entry = |change: &Change| {
        let Change { kind, scheme, table, field, renamed_to, message, .. } = change;
        serde_json::json!({
            "impact": describe(change.impact).2, "kind": kind, "scheme": scheme, "table": table, "field": field,
            "renamed_to": renamed_to, "message": message,
        })
    };
    let report = serde_json::json!({ "format_version": 1, "breaking": breaks, "changes": Vec::from_iter(changes.iter().map(entry)) });
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
