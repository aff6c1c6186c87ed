//! `schemetool show FILE.rec`

use std::path::Path;

use anyhow::Result;
use clap::builder::styling::Style;
use indicatif::HumanBytes;
use schemetool_recording::file::{AtDamage, EntryReader};
use schemetool_recording::summary::Summary;

use crate::grid::{BOLD, Grid};
use crate::{Outcome, output, progress};

/// Beyond so many lives, schemes or damaged places, they are only counted.
const SHOWN: usize = 20;

/// Reads the whole file.
pub fn read(path: &Path, at_damage: AtDamage) -> Result<Summary> {
    Ok(Summary::of(EntryReader::new(path.display().to_string(), progress::watched(path, true)?, at_damage)?)?)
}

pub fn show(path: &Path) -> Result<Outcome> {
    let summary = read(path, AtDamage::Salvage)?;
    let time = Summary::time_text;
    let from = |since| if since == 0 { String::new() } else { format!(", from {}", time(since)) };
    let mut text = format!("{BOLD}{}{BOLD:#}\n", summary.stream.as_deref().unwrap_or("no stream yet"));
    let mut fact = |label: &str, mut lines: Vec<String>| {
        let more = lines.len().saturating_sub(SHOWN);
        lines.truncate(SHOWN);
        lines.extend((more > 0).then(|| format!("and {more} more")));
        for (at, line) in lines.iter().enumerate() {
            text += &format!("  {:9} {line}\n", if at == 0 { label } else { "" });
        }
    };
    if let Some((first, last)) = summary.span {
        let seconds = last.abs_diff(first) / 1_000_000_000;
        fact("from", vec![time(first)]);
        fact("to", vec![format!("{} ({}:{:02}:{:02})", time(last), seconds / 3600, seconds / 60 % 60, seconds % 60)]);
    }
    let rows: u64 = summary.rows.values().sum();
    fact("size", vec![format!("{}: {rows} rows, {} commits", HumanBytes(summary.size), summary.commits)]);
    fact("lives", summary.lives.iter().map(|&(since, life)| format!("{life}{}", from(since))).collect());
    let schemes = summary.schemes.iter().map(|(since, scheme)| {
        let tables = scheme.tables().len();
        format!("{tables} table{}{}", if tables == 1 { "" } else { "s" }, from(*since))
    });
    fact("schemes", schemes.collect());
    fact("snapshot", vec![if summary.is_online { "whole" } else { "unfinished" }.into()]);
    let gaps = summary.gaps.iter().map(|gap| {
        format!("at byte offset {}; {} bytes cannot be read", gap.damage, gap.skipped.end - gap.skipped.start)
    });
    fact("damaged", gaps.collect());
    let end = match (summary.tail, summary.gaps.last()) {
        (0, Some(gap)) if gap.skipped.end == summary.size => "in damage".into(),
        (0, _) => "cleanly".into(),
        (tail, _) => format!("in {tail} bytes that were never committed"),
    };
    fact("ends", vec![end]);

    let mut grid = Grid::new(["table", ">rows"]);
    summary.rows.iter().for_each(|(table, rows)| grid.push(Style::new(), [table.clone(), rows.to_string()]));
    output::styled(&format!("{text}\n{}", grid.render()))?;
    Ok(if summary.gaps.is_empty() { Outcome::Done } else { Outcome::Faulty })
}
