//! `schemetool show`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};
use schemetool::{DefaultValue, Scheme, SchemeFile, Selection, Table};

use crate::connect::Connect;
use crate::grid::{BOLD, DIM, Grid};
use crate::source::{self, Source};
use crate::{Outcome, output, report, summary};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  schemetool show forts_scheme.ini\n  schemetool show forts_scheme.ini FutTrade -t orders_log\n  schemetool show trades.rec"
)]
pub struct Args {
    /// Where to read schemes: a scheme file, a recording, `-` for standard input, `|FILE|path|name` or `|STRING|…`
    #[arg(required_unless_present = "live", conflicts_with = "live")]
    source: Option<PathBuf>,

    /// List the tables of this scheme. If the file has only one scheme, you need not name it
    scheme: Option<String>,

    /// Draw the layout of these tables. If you name no table, every table is drawn
    #[arg(short, long, value_name = "A,B", value_delimiter = ',', num_args = 0..=1)]
    tables: Option<Vec<String>>,

    #[command(flatten)]
    connect: Connect,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let schemes = match args.connect.live()? {
        Some(live) => args.connect.fetch(&live, &Selection::new(), false)?,
        None => {
            let source = Source::parse(
                args.source.as_deref().context("name a scheme file, or a stream with --conn or --feeds")?,
                args.connect.encoding(),
            )?
            .asked_for(args.scheme.as_deref());
            if let Some(recording) = source.recording().filter(|_| args.tables.is_none() && args.scheme.is_none()) {
                return summary::show(recording);
            }
            let file = source.open()?;
            let name = args.scheme.as_deref().or(source.scheme());
            if name.is_none() && args.tables.is_none() && file.scheme_names().len() > 1 {
                return output::styled(&list_schemes(&file)).map(|()| Outcome::Done);
            }
            let selected = file.select(&name.into_iter().fold(Selection::new(), Selection::scheme))?;
            report::diagnostics(&selected.warnings);
            selected.schemes
        }
    };
    let parts: Vec<_> = match args.tables.as_deref() {
        None => schemes.iter().map(list_tables).collect(),
        Some([]) => schemes.iter().flat_map(Scheme::tables).map(draw_table).collect(),
        Some(names) => {
            let names: Vec<_> = source::names(names.iter().map(String::as_str)).collect();
            Selection::new().tables(names.clone()).check_against(&schemes)?;
            names
                .iter()
                .flat_map(|name| schemes.iter().filter_map(|scheme| scheme.table(name)))
                .map(draw_table)
                .collect()
        }
    };
    output::styled(&parts.join("\n")).map(|()| Outcome::Done)
}

fn list_schemes(file: &SchemeFile) -> String {
    let mut grid = Grid::new(["scheme", ">tables", ">fields"]);
    for name in file.scheme_names() {
        match file.scheme(name) {
            Ok(scheme) => {
                let fields: usize = scheme.tables().map(|table| table.fields().len()).sum();
                grid.push(Style::new(), [name.into(), scheme.tables().len().to_string(), fields.to_string()]);
            }
            Err(_) => grid.push(
                AnsiColor::Red.on_default(),
                [name.escape_debug().take(255).collect(), "faulty".into(), String::new()],
            ),
        }
    }
    grid.render()
}

fn list_tables(scheme: &Scheme) -> String {
    let mut grid = Grid::new([">index", "table", ">id", ">size", ">fields"]);
    for table in scheme.tables() {
        let id = table.msg_id().map_or("-".into(), |id| id.to_string());
        grid.push(
            Style::new(),
            [
                table.index().to_string(),
                table.name().into(),
                id,
                table.size().to_string(),
                table.fields().len().to_string(),
            ],
        );
    }
    format!("{BOLD}{}{BOLD:#}\n{}", scheme.name(), grid.render())
}

fn draw_table(table: &Table) -> String {
    let mut grid = Grid::new([">offset", ">size", "field", "type", "default"]);
    for (field, padding) in table.fields_with_padding() {
        let default = match field.default() {
            Some(DefaultValue::Text(text)) => format!("{text:?}"),
            other => other.map(ToString::to_string).unwrap_or_default(),
        };
        let offset = field.offset();
        let size = field.size();
        grid.push(
            Style::new(),
            [offset.to_string(), size.to_string(), field.name().into(), field.field_type().to_string(), default],
        );
        if padding > 0 {
            grid.push(
                DIM,
                [(offset + size).to_string(), padding.to_string(), "(padding)".into(), String::new(), String::new()],
            );
        }
    }
    let id = table.msg_id().map(|id| format!(", message id {id}")).unwrap_or_default();
    format!("{BOLD}{}{BOLD:#}: index {}{id}, {} bytes\n{}", table.name(), table.index(), table.size(), grid.render())
}
