//! The values of one section's keys.

use std::ops::RangeInclusive;

use schemetool_market::Price;
use schemetool_market::instrument::Fee;
use schemetool_market::time::{MILLISECOND, to_moscow};
use schemetool_model::Diagnostic;
use schemetool_model::internal::{Quoted, SettingsFaults, SettingsSection, nearest_or_all};
use schemetool_recording::feed::parse_time;
use schemetool_runtime::{Decimal, Text};

pub struct Keys<'a, 'b> {
    section: &'b SettingsSection<'a>,
    pub faults: &'b mut SettingsFaults<'a>,
}

impl<'a, 'b> Keys<'a, 'b> {
    /// Reports each key that is not known, or that comes twice.
    pub fn new(section: &'b SettingsSection<'a>, known: &[&str], faults: &'b mut SettingsFaults<'a>) -> Self {
        let mut is_seen = vec![false; known.len()];
        for &(key, _) in &section.entries {
            match known.iter().position(|known| known.eq_ignore_ascii_case(key)) {
                Some(at) if !std::mem::replace(&mut is_seen[at], true) => {}
                Some(_) => faults.push((key, Diagnostic::error(format!("{} is given twice", Quoted(key))))),
                None => {
                    let fault = Diagnostic::error(format!("unknown key {}", Quoted(key)));
                    faults.push((key, fault.with_help(nearest_or_all(key, known.iter().copied()))));
                }
            }
        }
        Self { section, faults }
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.section.entries.iter().find(|(given, _)| given.eq_ignore_ascii_case(key)).map(|&(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.text(key).is_some()
    }

    /// A fault of the section as a whole.
    pub fn refuse(&mut self, cause: String) {
        self.faults.push((self.section.line, Diagnostic::error(cause)));
    }

    pub fn optional<T>(&mut self, key: &str, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = self.text(key)?;
        let value = read(text);
        if value.is_none() {
            self.faults.push((text, Diagnostic::error(format!("`{key}` must be {expected}, not {}", Quoted(text)))));
        }
        value
    }

    pub fn required<T>(&mut self, key: &str, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        if !self.has(key) {
            self.refuse(format!("the section needs `{key}`, which is {expected}"));
        }
        self.optional(key, expected, read)
    }

    pub fn whole(&mut self, key: &str, range: RangeInclusive<i64>) -> Option<i64> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.optional(key, &expected, |text| scaled(text, 0, range))
    }

    /// In nanoseconds.
    pub fn latency(&mut self, key: &str) -> i64 {
        let read = |text: &str| scaled(text, 6, 0..=60_000 * MILLISECOND);
        self.optional(key, "milliseconds from 0 to 60000, such as 2 or 0.25", read).unwrap_or(MILLISECOND)
    }

    pub fn fee(&mut self, key: &str) -> Option<Fee> {
        let most = 10 * 10i64.pow(Fee::SCALE.into());
        let read = |text: &str| scaled(text, Fee::SCALE, -most..=most).map(|fee| Fee(fee as i32));
        self.optional(key, "a percentage from -10 to 10, such as 0.00462", read)
    }
}

/// The number times `10^scale`.
fn scaled(text: &str, scale: u8, range: RangeInclusive<i64>) -> Option<i64> {
    let mantissa = text.parse::<Decimal>().ok()?.rescale(scale).ok()?.mantissa();
    mantissa.try_into().ok().filter(|number| range.contains(number))
}

pub fn price_from(least: i64) -> impl Fn(&str) -> Option<Price> {
    move |text| text.parse().ok().filter(|price: &Price| price.mantissa() >= least)
}

pub fn name(text: &str) -> Option<Text<26>> {
    Text::new(text).ok().filter(|_| !text.is_empty() && !text.contains(char::is_control))
}

pub const TIME: &str = "a time such as 10:00, 18:45:30 or 2024-03-02T10:00";

/// A time of day is on the day that starts at `date`.
pub fn time(text: &str, date: i64) -> Option<i64> {
    if text.contains(['-', 'T', ' ']) {
        return parse_time(text).ok();
    }
    let day = to_moscow(date);
    parse_time(&format!("{:04}-{:02}-{:02} {text}", day.year(), day.month(), day.day()))
        .ok()
        .filter(|_| text.contains(':'))
}
