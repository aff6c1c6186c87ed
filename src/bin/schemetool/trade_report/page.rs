//! The report as one HTML page. The template escapes all but the charts.

use std::cmp::Reverse;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::Serialize;

use super::chart::{self, Kind};
use super::figures::{HEADINGS, Report};
use super::totals::Totals;

/// It keeps the page small. The table has every instrument.
const MOST_CHARTED: usize = 8;

#[derive(Serialize)]
struct Page<'a> {
    report: &'a Report,
    scope: String,
    headings: &'a [&'a str],
    table: Vec<[String; HEADINGS.len()]>,
    profit: Option<String>,
    has_cuts: bool,
    charted: Vec<Charts<'a>>,
}

#[derive(Serialize)]
struct Charts<'a> {
    ticker: &'a str,
    profit: Option<String>,
    position: String,
    price: Option<String>,
}

pub fn render(report: &Report, totals: &Totals) -> Result<String> {
    let draw = |curve, kind| chart::draw(&totals.timeline, curve, &kind);
    let mut instruments = Vec::from_iter(&totals.instruments);
    instruments.sort_by_key(|(ticker, instrument)| (Reverse(instrument.tally.turnover), *ticker));
    let mut charted = Vec::new();
    for (ticker, one) in instruments.iter().take(MOST_CHARTED) {
        charted.push(Charts {
            ticker,
            profit: (instruments.len() > 1).then(|| draw(&one.tally.profits, Kind::Money)).transpose()?,
            position: draw(&one.positions, Kind::Contracts)?,
            price: one.last_price.map(|_| draw(&one.prices, Kind::Price(&one.fills))).transpose()?,
        });
    }
    let page = Page {
        report,
        scope: report.scope(),
        headings: &HEADINGS,
        table: report.table(),
        profit: (!charted.is_empty()).then(|| draw(&totals.all.profits, Kind::Money)).transpose()?,
        has_cuts: totals.timeline.cuts().next().is_some(),
        charted,
    };
    // The name's ending turns escaping on.
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), Value::from(Serde(&page)))? + "\n")
}
