//! A gateway's settings, as values or from the `SCHEMETOOL_…` variables.

use std::collections::HashMap;
use std::env;
use std::num::NonZeroU64;
use std::path::PathBuf;

use schemetool_model::internal::Encoding;
use schemetool_recording::feed::parse_time;

use crate::strict::rules::Strictness;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub feeds: Option<PathBuf>,
    /// By name; they hide those in the folder.
    pub files: HashMap<String, Vec<u8>>,
    /// By stream; they hide any other feed.
    pub recordings: HashMap<String, PathBuf>,
    /// `None` is as fast as possible.
    pub speed: Option<f64>,
    pub clocks: ClockMode,
    /// What is dated before it is in each snapshot.
    pub start: Option<i64>,
    /// What is dated from it on is not played.
    pub stop: Option<i64>,
    /// The clock stands until each of these streams has been online.
    pub hold: Vec<String>,
    /// Varies what the gateway only guesses.
    pub seed: Option<u64>,
    pub sent: Option<PathBuf>,
    /// The folder into which the simulated exchange records.
    pub record: Option<PathBuf>,
    /// The connection breaks after so many records.
    pub drop_after: Option<NonZeroU64>,
    pub encoding: Encoding,
    pub strictness: Strictness,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClockMode {
    #[default]
    PerConnection,
    Shared,
    /// Shared, and moved by the client.
    Virtual,
}

pub fn is_speed(ratio: f64) -> bool {
    ratio.is_finite() && ratio > 0.0
}

fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|text| !text.is_empty()).map(PathBuf::from)
}

fn parsed<T>(name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>, String> {
    let read = |text: PathBuf| text.to_str().and_then(parse).ok_or(format!("{name} must be {expected}, not {text:?}"));
    path(name).map(read).transpose()
}

fn is_on(name: &str) -> Result<bool, String> {
    let read = |text: &str| matches!(text, "0" | "1").then_some(text == "1");
    Ok(parsed(name, "0 or 1", read)?.unwrap_or(false))
}

impl Options {
    pub fn from_variables() -> Result<Self, String> {
        let speed = |text: &str| match text {
            "max" => Some(None),
            ratio => ratio.parse().ok().filter(|&ratio| is_speed(ratio)).map(Some),
        };
        let time = |name| parsed(name, "a time such as 2024-03-01T10:00:00", |text| parse_time(text.trim()).ok());
        let names = |text: &str| Some(text.split(',').map(|name| name.trim().into()).collect());
        Ok(Self {
            feeds: path("SCHEMETOOL_FEEDS"),
            files: HashMap::new(),
            recordings: HashMap::new(),
            speed: parsed("SCHEMETOOL_SPEED", "`max` or a positive number", speed)?.flatten(),
            clocks: ClockMode::PerConnection,
            start: time("SCHEMETOOL_START")?,
            stop: time("SCHEMETOOL_STOP")?,
            hold: parsed("SCHEMETOOL_HOLD", "names of streams, with commas between them", names)?.unwrap_or_default(),
            seed: parsed("SCHEMETOOL_VARY", "a whole number from 0", |text| text.parse().ok())?,
            sent: path("SCHEMETOOL_SENT"),
            record: path("SCHEMETOOL_RECORD"),
            drop_after: parsed("SCHEMETOOL_DROP_AFTER", "a number from 1", |text| text.parse().ok())?,
            encoding: parsed("SCHEMETOOL_ENCODING", "an encoding such as windows-1251", |name| name.parse().ok())?
                .unwrap_or_default(),
            strictness: if is_on("SCHEMETOOL_STRICT")? { Strictness::Fail } else { Strictness::Warn },
        })
    }
}
