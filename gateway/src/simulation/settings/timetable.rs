//! `[timetable]`: what happens at set times.

use std::time::Duration;

use schemetool_market::instrument::{Instrument, TradingState};
use schemetool_model::Diagnostic;
use schemetool_model::internal::{Quoted, SettingsFaults, SettingsSection};
use schemetool_recording::feed::parse_duration;

use super::values;

#[derive(Clone, Copy)]
pub enum Planned {
    /// Of the instrument at this place, or else of the session.
    State(Option<usize>, TradingState),
    NewSession,
    Outage(Duration),
}

const STATES: [(&str, TradingState); 4] = [
    ("scheduled", TradingState::Scheduled),
    ("running", TradingState::Running),
    ("suspended", TradingState::Suspended),
    ("ended", TradingState::Ended),
];

fn planned(text: &str, instruments: &[Instrument]) -> Result<Planned, Diagnostic> {
    let (word, rest) = text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()));
    let word = word.to_ascii_lowercase();
    let known = match (STATES.iter().find(|(name, _)| *name == word), word.as_str(), rest) {
        (Some(&(_, state)), _, "") => Some(Planned::State(None, state)),
        (Some(&(_, state)), _, ticker) => {
            let at = instruments.iter().position(|instrument| instrument.ticker == ticker);
            let at = at.ok_or_else(|| Diagnostic::error(format!("there is no instrument {}", Quoted(ticker))))?;
            Some(Planned::State(Some(at), state))
        }
        (None, "new_session", "") => Some(Planned::NewSession),
        (None, "drop", "") => Some(Planned::Outage(Duration::ZERO)),
        (None, "drop", length) => parse_duration(&length.replace(' ', "")).map(Planned::Outage),
        _ => None,
    };
    let help =
        "write scheduled, running, suspended or ended, perhaps with a ticker; or new_session; or drop, or drop 30s";
    known.ok_or_else(|| Diagnostic::error(format!("cannot read {}", Quoted(text))).with_help(help.to_owned()))
}

/// By time, and then in the file's order.
pub fn read<'a>(
    section: &SettingsSection<'a>,
    date: i64,
    instruments: &[Instrument],
    faults: &mut SettingsFaults<'a>,
) -> Vec<(i64, Planned)> {
    let mut timetable = Vec::new();
    for &(key, value) in &section.entries {
        match (values::time(key, date), planned(value, instruments)) {
            (Some(time), Ok(planned)) => timetable.push((time, planned)),
            (None, _) => faults.push((key, Diagnostic::error(format!("{} is not {}", Quoted(key), values::TIME)))),
            (_, Err(fault)) => faults.push((value, fault)),
        }
    }
    timetable.sort_by_key(|&(time, _)| time);
    timetable
}
