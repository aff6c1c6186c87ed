//! The reference data: which session is the current one, and its instruments.

use schemetool_market::id_map::IdMap;
use schemetool_market::spectra::own::Contents;

use crate::views::TradingState;

/// Each row is by its `replID`, with its revision.
#[derive(Default)]
pub struct Reference {
    pub sessions: IdMap<(i64, (i32, TradingState))>,
    pub contents: IdMap<(i64, Contents)>,
    pub has_changed: bool,
}

impl Reference {
    /// The one that is under way; or else the next; or else the last. With no table of sessions, the instruments' latest.
    pub fn session(&self) -> Option<(i32, TradingState)> {
        let sessions = || self.sessions.values().map(|&(_, session)| session);
        let begun = sessions().filter(|&(_, state)| state != TradingState::Scheduled).max_by_key(|&(id, _)| id);
        let next = sessions().filter(|&(id, _)| begun.is_none_or(|(begun, _)| id > begun)).min_by_key(|&(id, _)| id);
        let latest =
            || self.contents.values().map(|(_, contents)| contents.session).max().map(|id| (id, TradingState::Running));
        begun.filter(|&(_, state)| state != TradingState::Ended).or(next).or(begun).or_else(latest)
    }

    /// Its row of that session, or else of the nearest one.
    pub fn find(&self, ticker: &str, session: i32) -> Option<Contents> {
        let rows = self.contents.values().filter(|(_, contents)| contents.ticker == ticker);
        let nearest =
            rows.min_by_key(|(revision, contents)| (contents.session.abs_diff(session), std::cmp::Reverse(*revision)));
        nearest.map(|&(_, contents)| contents)
    }

    /// A few tickers for an error, those that start like this one first.
    pub fn tickers_like(&self, ticker: &str) -> String {
        let mut tickers = Vec::from_iter(self.contents.values().map(|(_, contents)| contents.ticker.to_string()));
        let shared =
            |other: &str| other.chars().zip(ticker.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        tickers.sort_by(|a, b| shared(b).cmp(&shared(a)).then(a.cmp(b)));
        tickers.dedup();
        tickers.truncate(5);
        tickers.join(", ")
    }
}
