//! Arrival times as text.

use schemetool_runtime::{Time, UtcOffset};

/// What follows a time in Moscow, where its zone is shown.
pub(crate) const ZONE: &str = "+03:00";

/// Keeps the last arrival time as text, since many rows come in one millisecond.
#[derive(Default)]
pub(crate) struct TimeFormatter(Option<(i64, String)>);

impl TimeFormatter {
    pub fn moscow(&mut self, nanos: i64) -> &str {
        let millis = nanos.div_euclid(1_000_000);
        self.0.take_if(|(known, _)| *known != millis);
        // Any 64 bits of nanoseconds are within the years that a time can have.
        let text = || Time::from_unix_millis(millis, UtcOffset::MOSCOW).unwrap_or_default().to_string();
        &self.0.get_or_insert_with(|| (millis, text())).1
    }
}
