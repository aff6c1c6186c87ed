//! Changes as text and as JSON.

use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use schemetool::{Change, Impact};
use schemetool_model::internal::wrap;
use serde_json::json;

use crate::grid::BOLD;

const WIDTH: usize = 80;
const HANGING_INDENT: &str = "      ";

/// The changes between two files.
pub struct Compared {
    /// Its name in the two folders, if folders are compared.
    pub file: Option<(String, Fate)>,
    pub changes: Vec<Change>,
    pub names_schemes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Added,
    Removed,
    Faulty,
}

impl Compared {
    pub fn breaks(&self) -> bool {
        self.changes.iter().any(|change| change.impact != Impact::Notice)
    }

    pub fn is_faulty(&self) -> bool {
        self.status() == "faulty"
    }

    fn status(&self) -> &'static str {
        match self.file.as_ref().map_or(Fate::Kept, |(_, fate)| *fate) {
            Fate::Faulty => "faulty",
            Fate::Added => "added",
            Fate::Removed => "removed",
            Fate::Kept if self.breaks() => "breaking",
            Fate::Kept if self.changes.is_empty() => "unchanged",
            Fate::Kept => "changed",
        }
    }
}

fn heading(change: &Change) -> (&'static str, AnsiColor) {
    match change.impact {
        Impact::BreaksReaders => ("Breaks every reader", AnsiColor::Red),
        Impact::BreaksStructs => ("Breaks compiled structs, but not binding by name", AnsiColor::Yellow),
        _ if change.changes_commands => ("Changes what a regenerated program sends", AnsiColor::Yellow),
        _ => ("Harmless, or worth a look", AnsiColor::Green),
    }
}

/// `  place: message`, broken between clauses where it can be, and otherwise between words.
fn entry(place: &str, message: &str) -> String {
    let room = WIDTH - HANGING_INDENT.len();
    let mut lines = vec![format!("  {place}:")];
    for (at, clause) in message.split_inclusive("; ").map(str::trim_end).enumerate() {
        let last = lines.len() - 1;
        let left = WIDTH.saturating_sub(lines[last].chars().count() + 1);
        let length = clause.chars().count();
        let start = match wrap(clause, left.max(1))[0] {
            _ if length <= left => clause,
            start if (at == 0 || length > room) && clause[start.len()..].starts_with(' ') => start,
            _ => "",
        };
        lines[last] += format!(" {start}").trim_end();
        let rest = wrap(clause[start.len()..].trim_start(), room).into_iter().filter(|line| !line.is_empty());
        lines.extend(rest.map(|line| format!("{HANGING_INDENT}{line}")));
    }
    format!("  {BOLD}{place}{BOLD:#}{}\n", &lines.join("\n")[place.len() + 2..])
}

fn changes_text(Compared { changes, names_schemes, .. }: &Compared) -> String {
    let line = |change: &Change| match &change.table {
        Some(table) if *names_schemes => entry(&format!("{}.{table}", change.scheme), &change.message),
        table => entry(table.as_ref().unwrap_or(&change.scheme), &change.message),
    };
    // Tables that only come or go share a line, once there are several.
    let is_bare =
        |change: &Change| matches!(change.kind, "table-added" | "table-removed") && change.renamed_to.is_none();
    let shared_line = |run: &[&Change]| match run {
        [first, _, _, ..] => {
            let verb = &first.kind["table-".len()..];
            let tables = Vec::from_iter(run.iter().flat_map(|change| change.table.as_deref()));
            entry(&first.scheme, &format!("{} tables are {verb}: {}", run.len(), tables.join(", ")))
        }
        few => few.iter().copied().map(line).collect(),
    };
    let section = |group: &[Change]| {
        let (heading, color) = heading(&group[0]);
        let (bare, others): (Vec<_>, Vec<_>) = group.iter().partition(|change| is_bare(change));
        let lines: String =
            others.into_iter().map(line).chain(bare.chunk_by(|a, b| a.scheme == b.scheme).map(shared_line)).collect();
        let style = color.on_default().bold();
        format!("{style}{heading} ({}){style:#}\n{lines}", group.len())
    };
    changes.chunk_by(|a, b| heading(a) == heading(b)).map(section).collect::<Vec<_>>().join("\n")
}

pub fn text(files: &[Compared]) -> String {
    if let [only @ Compared { file: None, .. }] = files {
        return changes_text(only);
    }
    let title = Style::new().bold().underline();
    let name = |file: &Compared| {
        file.file
            .iter()
            .flat_map(|(name, _)| name.chars())
            .map(|c| if c.is_control() { '?' } else { c })
            .collect::<String>()
    };
    let mut text = String::new();
    for file in files.iter().filter(|file| matches!(file.status(), "breaking" | "changed")) {
        text += &format!("{title}{}{title:#}\n\n{}\n", name(file), changes_text(file));
    }
    text += &format!("{title}Summary of {} file{}{title:#}\n", files.len(), if files.len() == 1 { "" } else { "s" });
    for status in ["faulty", "breaking", "removed", "changed", "added", "unchanged"] {
        let names: Vec<_> = files.iter().filter(|file| file.status() == status).map(name).collect();
        text.extend((!names.is_empty()).then(|| entry(&format!("{} {status}", names.len()), &names.join(", "))));
    }
    text
}

pub fn json(files: &[Compared]) -> Result<String> {
    let name = |file: &Compared| file.file.as_ref().map(|(name, _)| name.clone());
    let entry = |file: &Compared, change: &Change| {
        let Change { kind, scheme, table, field, renamed_to, message, changes_commands, .. } = change;
        let impact = match change.impact {
            Impact::BreaksReaders => "breaks-readers",
            Impact::BreaksStructs => "breaks-structs",
            _ => "notice",
        };
        json!({
            "impact": impact, "kind": kind, "file": name(file), "scheme": scheme, "table": table, "field": field,
            "renamed_to": renamed_to, "changes_commands": changes_commands, "message": message,
        })
    };
    let changes = files.iter().flat_map(|file| file.changes.iter().map(|change| entry(file, change)));
    let summary = files.iter().filter_map(|file| Some(json!({ "name": name(file)?, "status": file.status() })));
    let report = json!({
        "format_version": 1,
        "breaking": files.iter().any(Compared::breaks),
        "changes": Vec::from_iter(changes),
        "files": Vec::from_iter(summary),
    });
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
