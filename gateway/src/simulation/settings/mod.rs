//! `exchange.ini`.

mod timetable;
mod values;

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::time::Duration;

use schemetool_market::history::MadeUp;
use schemetool_market::instrument::{Fee, Instrument, MAX_UNIT_VALUE, Valuation};
use schemetool_market::order::Account;
use schemetool_market::time::{SECOND, start_of_day};
use schemetool_model::Diagnostic;
use schemetool_model::internal::{Quoted, SettingsFaults, SettingsSection, nearest_or_all, read_settings};
use schemetool_recording::feed::parse_time;

pub use self::timetable::Planned;
use self::values::{Keys, price_from};
use crate::error::FeedError;

const SECTIONS: [&str; 4] = ["exchange", "instrument", "made_up", "timetable"];

const EXCHANGE_KEYS: [&str; 11] = [
    "date",
    "begin",
    "end",
    "order_latency",
    "feed_latency",
    "taker_fee",
    "maker_fee",
    "rate",
    "cancel_on_disconnect",
    "broker_code",
    "sess_id",
];

const INSTRUMENT_KEYS: [&str; 9] = [
    "isin_id",
    "min_step",
    "step_price",
    "settlement_price",
    "limit_up",
    "limit_down",
    "base_contract_code",
    "taker_fee",
    "maker_fee",
];

/// Times and latencies are in nanoseconds.
#[derive(Default)]
pub struct Settings {
    pub begin: i64,
    pub end: i64,
    pub order_latency: i64,
    pub feed_latency: i64,
    pub rate: Option<NonZeroU32>,
    /// How long a login may be silent.
    pub cancel_on_disconnect: Option<i64>,
    pub broker: String,
    /// Of the first session, unless history has one.
    pub session: i32,
    pub instruments: Vec<Instrument>,
    pub made_up: Option<MadeUp>,
    pub timetable: Vec<(i64, Planned)>,
}

/// What the other sections take from `[exchange]`.
#[derive(Clone, Copy, Default)]
struct Shared {
    date: i64,
    taker_fee: Fee,
    maker_fee: Fee,
}

impl Settings {
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, FeedError> {
        match read_settings(file, bytes, Self::read)? {
            None => Err(FeedError(format!("{file} has no section `[exchange]`"))),
            Some(settings) if settings.instruments.is_empty() => {
                Err(FeedError(format!("{file} has no instrument; add a section such as `[instrument:SiH4]`")))
            }
            Some(settings) => Ok(settings),
        }
    }

    /// From a post to its reply.
    pub fn round_trip(&self) -> Duration {
        Duration::from_nanos((self.order_latency + self.feed_latency) as u64)
    }

    fn read<'a>(sections: &[SettingsSection<'a>], faults: &mut SettingsFaults<'a>) -> Option<Self> {
        check_headers(sections, faults);
        let of_kind = |kind| sections.iter().filter(move |section| section.kind.eq_ignore_ascii_case(kind));
        let (mut settings, shared) =
            Self::read_exchange(Keys::new(of_kind("exchange").next()?, &EXCHANGE_KEYS, faults));
        if let Some(section) = of_kind("made_up").next() {
            let mut keys = Keys::new(section, &["seed", "activity"], faults);
            let seed = keys.whole("seed", 0..=i64::MAX).unwrap_or(0) as u64;
            let activity = keys.whole("activity", 1..=1_000_000).unwrap_or(5);
            settings.made_up = Some(MadeUp { seed, activity, begin: settings.begin, end: settings.end });
        }
        let mut isin_ids = HashSet::new();
        for section in of_kind("instrument") {
            let mut keys = Keys::new(section, &INSTRUMENT_KEYS, faults);
            if settings.made_up.is_some() && !keys.has("settlement_price") {
                keys.refuse("a made-up market starts at the `settlement_price`, which this instrument lacks".into());
            }
            let Some(instrument) = read_instrument(section.name, shared, &mut keys) else { continue };
            if !isin_ids.insert(instrument.isin_id) {
                keys.refuse(format!("another instrument has the `isin_id` {}", instrument.isin_id));
            }
            settings.instruments.push(instrument);
        }
        if let Some(section) = of_kind("timetable").next() {
            settings.timetable = timetable::read(section, shared.date, &settings.instruments, faults);
        }
        Some(settings)
    }

    fn read_exchange(mut keys: Keys<'_, '_>) -> (Self, Shared) {
        let read_date = |text: &str| parse_time(text).ok().filter(|&time| time > 0 && time == start_of_day(time));
        let date = keys.required("date", "a date such as 2024-03-01", read_date).unwrap_or_default();
        let mut time = |key, usual_minutes: i64| {
            keys.optional(key, values::TIME, |text| values::time(text, date))
                .unwrap_or(date.saturating_add(usual_minutes * 60 * SECOND))
        };
        let begin = time("begin", 10 * 60);
        let end = time("end", 18 * 60 + 45);
        if end <= begin {
            keys.refuse("`end` must be later than `begin`; they are 10:00 and 18:45 unless they are given".into());
        }
        let read_broker = |text: &str| Account::new(text.as_bytes(), b"000").map(|_| text.to_owned());
        let settings = Self {
            begin,
            end,
            order_latency: keys.latency("order_latency"),
            feed_latency: keys.latency("feed_latency"),
            rate: keys.whole("rate", 1..=1_000_000).and_then(|rate| NonZeroU32::new(rate as u32)),
            cancel_on_disconnect: keys.whole("cancel_on_disconnect", 1..=86_400).map(|seconds| seconds * SECOND),
            broker: keys.optional("broker_code", "4 Latin letters or digits", read_broker).unwrap_or("A100".into()),
            session: keys.whole("sess_id", 1..=1_000_000_000).unwrap_or(1) as i32,
            ..Self::default()
        };
        let taker_fee = keys.fee("taker_fee").unwrap_or_default();
        let maker_fee = keys.fee("maker_fee").unwrap_or_default();
        (settings, Shared { date, taker_fee, maker_fee })
    }
}

fn check_headers<'a>(sections: &[SettingsSection<'a>], faults: &mut SettingsFaults<'a>) {
    let mut seen = HashSet::new();
    for section in sections {
        let kind = section.kind.to_ascii_lowercase();
        let fault = if !SECTIONS.contains(&kind.as_str()) {
            Diagnostic::error(format!("unknown kind of section {}", Quoted(section.kind)))
                .with_help(nearest_or_all(&kind, SECTIONS.into_iter()))
        } else if kind != "instrument" && !section.name.is_empty() {
            Diagnostic::error(format!("the section `[{kind}]` takes no name"))
        } else if !seen.insert((kind, section.name)) {
            Diagnostic::error(format!("duplicate section {}", Quoted(section.line)))
        } else {
            continue;
        };
        faults.push((section.line, fault));
    }
}

fn read_instrument(ticker: &str, shared: Shared, keys: &mut Keys<'_, '_>) -> Option<Instrument> {
    const NAME: &str = "from 1 to 25 Latin or Russian characters";
    const STEP: &str = "a number above 0, with at most 5 places after its point";
    let ticker = values::name(ticker);
    if ticker.is_none() {
        keys.refuse(format!("write `[instrument:TICKER]`, where the ticker is {NAME}"));
    }
    let isin_id = keys.required("isin_id", "a whole number above 0", |text| text.parse().ok().filter(|&id| id > 0));
    let min_step = keys.required("min_step", STEP, price_from(1));
    let step_price = keys.required("step_price", STEP, price_from(1));
    let settlement_price = keys.optional("settlement_price", "a price", price_from(i64::MIN));
    let [limit_up, limit_down] = ["limit_up", "limit_down"].map(|key| {
        if keys.has(key) && !keys.has("settlement_price") {
            keys.refuse(format!("`{key}` is a distance from the `settlement_price`, which this instrument lacks"));
        }
        keys.optional(key, "a distance from the settlement price", price_from(0))
    });
    let base_contract = keys.optional("base_contract_code", NAME, values::name);
    let taker_fee = keys.fee("taker_fee").unwrap_or(shared.taker_fee);
    let maker_fee = keys.fee("maker_fee").unwrap_or(shared.maker_fee);
    let valuation = Valuation::new(min_step?, step_price?);
    if valuation.is_none() {
        keys.refuse(format!("`step_price` is limited to {MAX_UNIT_VALUE} times `min_step`"));
    }
    Some(Instrument {
        isin_id: isin_id?,
        ticker: ticker?,
        base_contract: base_contract.unwrap_or(ticker?),
        min_step: min_step?,
        step_price: step_price?,
        valuation: valuation?,
        settlement_price,
        limit_up,
        limit_down,
        taker_fee,
        maker_fee,
    })
}
