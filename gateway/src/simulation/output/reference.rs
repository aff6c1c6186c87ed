//! The reference data, and the states of the session and of its instruments.

use schemetool_market::instrument::TradingState;
use schemetool_market::market::Market;
use schemetool_market::spectra::tables::{INSTRUMENT_STATE, SESSION, SESSION_CONTENTS, SESSION_STATE};
use schemetool_market::spectra::write;
use schemetool_market::time::DAY;

use super::content::Content;
use super::transaction::{Change, Transaction};
use crate::error::FeedError;

/// One content serves three streams, since each has only its own tables. An old session's rows stay.
pub struct Reference {
    /// When the first session is planned to end. Later ones end at that time of day.
    end: i64,
    session: Option<(i32, TradingState)>,
    /// For each listing, its session and state.
    instruments: Vec<Option<(i32, i64)>>,
}

impl Reference {
    pub fn new(market: &Market, end: i64) -> Self {
        Self { end, session: None, instruments: vec![None; market.listings().len()] }
    }
}

impl Content for Reference {
    fn note(&mut self, market: &Market, _: &mut Transaction) -> Result<bool, FeedError> {
        Ok(market.step().changes_session)
    }

    fn publish(&mut self, market: &Market, _: i64, out: &mut Transaction) -> Result<(), FeedError> {
        let session = market.session();
        if self.session.replace((session.id, session.state)) != Some((session.id, session.state)) {
            let days_late = (session.begin.saturating_sub(self.end).div_euclid(DAY) + 1).max(0);
            let end = self.end.saturating_add(days_late.saturating_mul(DAY));
            for table in [&SESSION, &SESSION_STATE] {
                out.write(table, Change::Put(session.id.into()), |writer| write::session(writer, session, end))?;
            }
        }
        let count = self.instruments.len() as i64;
        for ((listing, published), number) in market.listings().iter().zip(&mut self.instruments).zip(1..) {
            let state = write::instrument_state(listing, session);
            if published.replace((session.id, state)) != Some((session.id, state)) {
                for (table, id) in
                    [(&SESSION_CONTENTS, i64::from(session.id) * count + number), (&INSTRUMENT_STATE, number)]
                {
                    out.write(table, Change::Put(id), |writer| {
                        write::instrument(writer, &listing.instrument, session.id, state)
                    })?;
                }
            }
        }
        Ok(())
    }
}
