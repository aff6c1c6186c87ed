//! A gateway's settings, as values or from the `SCHEMETOOL_…` variables.

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

use schemetool_model::internal::Encoding;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub feeds: Option<PathBuf>,
    /// By name; they hide those in the folder.
    pub files: HashMap<String, Vec<u8>>,
    /// By stream; they hide any other feed.
    pub recordings: HashMap<String, PathBuf>,
    /// `None` is as fast as possible.
    pub speed: Option<f64>,
    pub sent: Option<PathBuf>,
    /// The connection breaks after so many records; 0 for never.
    pub drop_after: u64,
    pub encoding: Encoding,
    pub is_strict: bool,
    /// In place of the library's 30 seconds.
    pub idle_limit: Option<Duration>,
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

impl Options {
    pub fn from_variables() -> Result<Self, String> {
        let speed = |text: &str| match text {
            "max" => Some(None),
            ratio => ratio.parse().ok().filter(|&ratio| is_speed(ratio)).map(Some),
        };
        let count = |text: &str| text.parse().ok().filter(|&count| count > 0);
        Ok(Self {
            feeds: path("SCHEMETOOL_FEEDS"),
            files: HashMap::new(),
            recordings: HashMap::new(),
            speed: parsed("SCHEMETOOL_SPEED", "`max` or a positive number", speed)?.flatten(),
            sent: path("SCHEMETOOL_SENT"),
            drop_after: parsed("SCHEMETOOL_DROP_AFTER", "a number from 1", count)?.unwrap_or(0),
            encoding: parsed("SCHEMETOOL_ENCODING", "an encoding such as windows-1251", |name| name.parse().ok())?
                .unwrap_or_default(),
            is_strict: parsed("SCHEMETOOL_STRICT", "0 or 1", |text| {
                ["0", "1"].iter().position(|known| *known == text)
            })? == Some(1),
            idle_limit: None,
        })
    }
}
