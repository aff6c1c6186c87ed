//! The settings with which a `p2repl` listener opens.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;

use crate::cgate::url::Settings;

/// Which part of a stream to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// What it has now.
    Snapshot,
    /// What follows that.
    Online,
    /// Both.
    Both,
}

impl Mode {
    const NAMES: [(Self, &str); 3] =
        [(Self::Snapshot, "snapshot"), (Self::Online, "online"), (Self::Both, "snapshot+online")];

    /// Reads `mode`.
    pub fn of(settings: Settings<'_>) -> Result<Self, String> {
        let Some(given) = settings.get("mode") else { return Ok(Self::Both) };
        let known = Self::NAMES.into_iter().find(|&(_, name)| name == given);
        known
            .map(|(mode, _)| mode)
            .ok_or_else(|| format!("`mode` is snapshot, online or snapshot+online, not `{given}`"))
    }
}

/// Where a stream starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resume {
    /// With all of its data.
    Anew,
    /// After what a replication state covers.
    State(String),
    /// After these revisions of this life. The library forbids leaving the life out.
    Revisions(Option<u32>, BTreeMap<String, i64>),
}

impl Resume {
    /// Reads `replstate`, or else `lifenum` and `rev.TABLE`.
    pub fn of(settings: Settings<'_>) -> Result<Self, String> {
        if let Some(state) = settings.get("replstate") {
            return Ok(Self::State(state.into()));
        }
        let mut revisions = BTreeMap::new();
        for (key, table) in settings.pairs().filter_map(|(key, _)| Some((key, key.strip_prefix("rev.")?))) {
            revisions.extend(settings.number(key)?.map(|rev| (table.into(), rev)));
        }
        Ok(match settings.number("lifenum")? {
            None if revisions.is_empty() => Self::Anew,
            life => Self::Revisions(life, revisions),
        })
    }

    /// The text for `cg_lsn_open`.
    #[must_use]
    pub fn to_settings(&self, mode: Mode) -> String {
        let mut settings = format!("mode={}", Mode::NAMES[mode as usize].1);
        match self {
            Self::Anew => {}
            Self::State(state) => settings += &format!(";replstate={state}"),
            Self::Revisions(life, revisions) => {
                settings.extend(life.map(|life| format!(";lifenum={life}")));
                settings.extend(revisions.iter().map(|(table, rev)| format!(";rev.{table}={rev}")));
            }
        }
        settings
    }
}
