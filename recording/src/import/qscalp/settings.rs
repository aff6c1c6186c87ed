//! The `exchange.ini` of an imported history.

use schemetool_model::Diagnostic;
use schemetool_model::internal::Quoted;

use super::header::Instrument;
use super::row::Millis;

/// What order logs tell of their exchange.
pub struct Settings {
    pub(super) day: Millis,
    pub(super) instruments: Vec<Instrument>,
}

impl Settings {
    /// The text of a new file.
    pub fn to_ini(&self) -> String {
        let mut ini = format!(
            "; Made by `schemetool import`, which will not change this file again.
; An order log does not know the value of a price step, the price limits, the fees or your latency.

[exchange]
date={}
",
            self.day.date()
        );
        for Instrument { ticker, isin_id, step } in &self.instruments {
            ini += &format!(
                "
[instrument:{ticker}]
isin_id={isin_id}
min_step={step}
; The value of one step in roubles is unknown, so this is a copy of min_step. Correct it before you count money.
step_price={step}
; These are unknown too. Without them, prices have no limits. A limit is a distance from the settlement price.
;settlement_price=
;limit_up=
;limit_down=
"
            );
        }
        ini
    }

    /// Warnings of where an existing file does not suit the logs. An instrument is known by its `isin_id`.
    pub fn compare(&self, file: &str, ini: &str) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let date = self.day.date();
        if let Some(other) = values(ini, "date").find(|other| *other != date) {
            let remark = format!("{file} is kept, and has the date {}, but the logs start on {date}", Quoted(other));
            warnings.push(Diagnostic::warning(remark));
        }
        let has = |instrument: &Instrument| values(ini, "isin_id").any(|id| id.parse() == Ok(instrument.isin_id));
        for Instrument { ticker, isin_id, step } in self.instruments.iter().filter(|instrument| !has(instrument)) {
            let help =
                format!("add `[instrument:{ticker}]` with `isin_id={isin_id}`, `min_step={step}` and its `step_price`");
            warnings.push(Diagnostic::warning(format!("{file} is kept, and lacks {}", Quoted(ticker))).with_help(help));
        }
        warnings
    }
}

/// Those of a key, in any section.
fn values<'a>(ini: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    let entries = ini.split(['\r', '\n']).filter_map(|line| line.split([';', '#']).next()?.split_once('='));
    entries.filter(move |(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
}
