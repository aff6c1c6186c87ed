//! The charts' axis of time, in milliseconds from the start. Nights and other long pauses are cut short.

use schemetool_market::time::{DAY, MILLISECOND, start_of_day};
use schemetool_recording::summary::Summary;

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const LONGEST_PAUSE: i64 = 3 * HOUR;
const SHORTENED_PAUSE: i64 = 10 * MINUTE;
const MOST_TICKS: i64 = 5;

#[derive(Default)]
pub struct Timeline {
    /// The place and the time at which each stretch starts.
    stretches: Vec<(i64, i64)>,
    latest: i64,
    pub end: i64,
}

impl Timeline {
    /// Moves the end. It never moves back.
    pub fn advance(&mut self, nanos: i64) {
        let time = nanos.div_euclid(MILLISECOND).max(0);
        if self.stretches.is_empty() {
            self.stretches.push((0, time));
        } else if time - self.latest > LONGEST_PAUSE {
            self.end += SHORTENED_PAUSE;
            self.stretches.push((self.end, time));
        } else {
            self.end += (time - self.latest).max(0);
        }
        self.latest = self.latest.max(time);
    }

    /// The first time and the last, in nanoseconds.
    pub fn span(&self) -> Option<[i64; 2]> {
        self.stretches.first().map(|first| [first.1, self.latest].map(|time| time * MILLISECOND))
    }

    /// The places at which a pause was cut.
    pub fn cuts(&self) -> impl Iterator<Item = i64> {
        self.stretches.iter().skip(1).map(|stretch| stretch.0)
    }

    /// Places with their labels: round times of day, or dates if there are several days.
    pub fn ticks(&self) -> Vec<(i64, String)> {
        let Some([first, last]) = self.span() else { return Vec::new() };
        let has_days = last - first > DAY;
        let seconds = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];
        let round = seconds.into_iter().map(|seconds| seconds * 1000).find(|step| step * MOST_TICKS > self.end);
        let step = round.filter(|_| !has_days).unwrap_or(24 * HOUR);
        // Parts of `2024-03-01T10:00:00`.
        let part = match step {
            ..MINUTE => 11..19,
            _ if has_days => 5..10,
            _ => 11..16,
        };
        let mut ticks: Vec<(i64, String)> = Vec::new();
        for (&(start, time), end) in self.stretches.iter().zip(self.cuts().chain([self.end + SHORTENED_PAUSE])) {
            let since_midnight = time - start_of_day(time * MILLISECOND) / MILLISECOND;
            let first_round = start + (-since_midnight).rem_euclid(step);
            let round_places = (first_round..=end - SHORTENED_PAUSE).step_by(step as usize);
            for place in (has_days || self.end < step).then_some(start).into_iter().chain(round_places) {
                if ticks.last().is_none_or(|tick| (place - tick.0) * (MOST_TICKS + 1) > self.end) {
                    ticks.push((place, Summary::time_text((time + place - start) * MILLISECOND)[part.clone()].into()));
                }
            }
        }
        ticks
    }
}

#[test]
fn ticks_are_round_times_or_the_starts_of_days() {
    let ticks = |minutes: &[i64]| {
        let ten_in_moscow = 1_709_276_400_000;
        let mut timeline = Timeline::default();
        for minute in minutes {
            timeline.advance((ten_in_moscow + minute * MINUTE) * MILLISECOND);
        }
        Vec::from_iter(timeline.ticks().iter().map(|(place, label)| format!("{} {label}", place / MINUTE)))
    };
    assert_eq!(ticks(&[0]), ["0 10:00:00"]);
    assert_eq!(ticks(&[-5, 130, 100]), ["5 10:00", "35 10:30", "65 11:00", "95 11:30", "125 12:00"]);
    assert_eq!(ticks(&[0, 120, 1440, 1560]), ["0 03-01", "130 03-02"]);
}
