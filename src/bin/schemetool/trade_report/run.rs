//! The first reading of the folders. It finds all that must be known before a deal can be valued.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use schemetool_market::Price;
use schemetool_market::instrument::{MAX_UNIT_VALUE, Valuation};
use schemetool_market::order::Account;
use schemetool_market::spectra::own::Contents;
use schemetool_market::spectra::report::{self, Fact, Held, Reading};
use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::tables::{OWN_ORDERS_LOG, SESSION_CONTENTS};

use super::folder::{Folder, Rows};
use super::orders::{OrderCounts, OrderLog};

/// An instrument's id, and an account that holds it.
pub type Holder = (i32, Account);

/// Folders whose positions and ids go on from one to the next: all the live ones, or one that was simulated.
#[derive(Default)]
pub struct Run {
    /// Each with the time of the earliest thing that it tells of.
    pub folders: Vec<(Folder, i64)>,
    pub is_simulated: bool,
    /// Those that the report covers.
    pub sessions: BTreeMap<i32, Session>,
    /// By instrument, and then by session.
    pub terms: BTreeMap<i32, BTreeMap<i32, Terms>>,
    /// By session and instrument.
    pub orders: BTreeMap<(i32, i32), OrderCounts>,
    pub holders: BTreeSet<Holder>,
}

#[derive(Default)]
pub struct Session {
    pub start: i64,
    /// Whether the report has the session just before it.
    pub follows: bool,
    /// The exchange's last word on each position, if that stream was recorded.
    pub positions: Option<BTreeMap<Holder, Held>>,
}

/// Of an instrument in one session.
pub struct Terms {
    pub ticker: String,
    pub valuation: Valuation,
    pub opening_price: Option<Price>,
}

/// What only the first reading needs.
#[derive(Default)]
struct Survey {
    run: Run,
    starts: BTreeMap<i32, i64>,
    /// The time of the first deal, by session and holder.
    first_deals: BTreeMap<(i32, Holder), i64>,
    order_logs: BTreeMap<Holder, OrderLog>,
    /// By instrument and session.
    futures: BTreeMap<(i32, i32), Contents>,
    options: BTreeSet<i32>,
}

impl Run {
    pub fn survey_all(folders: Vec<Folder>, warnings: &mut Vec<String>) -> Result<Vec<Self>> {
        let (simulated, live): (Vec<_>, Vec<_>) = folders.into_iter().partition(|folder| folder.is_simulated);
        match (simulated.first(), live.first()) {
            (Some(a), Some(b)) => bail!("{} is simulated and {} is not; make a report for each kind", a.name, b.name),
            (Some(_), None) => simulated.into_iter().map(|folder| Self::survey(vec![folder], warnings)).collect(),
            (None, _) => Ok(vec![Self::survey(live, warnings)?]),
        }
    }

    fn survey(folders: Vec<Folder>, warnings: &mut Vec<String>) -> Result<Self> {
        let mut survey = Survey::default();
        for folder in folders {
            survey.add(folder, warnings)?;
        }
        survey.finish(warnings)
    }

    /// For messages.
    pub fn name(&self) -> String {
        match &self.folders[..] {
            [(first, _), .., (last, _)] => format!("{} to {}", first.name, last.name),
            folders => folders.iter().map(|(folder, _)| folder.name.as_str()).collect(),
        }
    }
}

impl Survey {
    fn add(&mut self, folder: Folder, warnings: &mut Vec<String>) -> Result<()> {
        let name = &folder.name;
        let trade = self.read(&folder.trade, report::TRADE, warnings)?;
        if !trade.has_table(OWN_ORDERS_LOG.name) {
            let table = OWN_ORDERS_LOG.name;
            warnings.push(format!("{} has no table `{table}`, so its orders are not counted", folder.trade.display()));
        }
        let mut ended = trade.last_arrival;
        if let Some(path) = &folder.positions {
            ended = ended.max(self.read(path, report::POSITIONS, warnings)?.last_arrival);
        } else {
            let file = Stream::Positions.name();
            let start =
                if folder.is_simulated { "" } else { "is taken to start flat or as the day before ended, and " };
            warnings.push(format!("{name} has no {file}.rec, so the position {start}is not checked"));
        }
        if folder.common.is_none() {
            let file = Stream::Common.name();
            warnings.push(format!("{name} has no {file}.rec, so open contracts are valued at your own last deal"));
        }
        ended = ended.max(self.read(&folder.reference, report::REFERENCE, warnings)?.last_arrival);

        let sessions = self.cover(&folder, ended);
        if let Some(path) = &folder.positions {
            self.place_positions(path, &sessions)?;
        }
        let earliest = sessions.iter().map(|id| self.starts[id]).fold(folder.began, i64::min);
        self.run.is_simulated = folder.is_simulated;
        self.run.folders.push((folder, earliest));
        Ok(())
    }

    fn read(
        &mut self,
        path: &Path,
        tables: &'static [Reading<Fact>],
        warnings: &mut Vec<String>,
    ) -> Result<Rows<Fact>> {
        let mut rows = Rows::open(path, tables)?;
        let instruments = BTreeSet::from_iter(self.run.holders.iter().map(|holder| holder.0));
        while let Some(fact) = rows.next()? {
            match fact {
                Fact::Deal(deal) => {
                    self.note_session(deal.session, deal.time);
                    for &(account, _) in deal.fills.iter().flatten() {
                        self.run.holders.insert((deal.isin_id, account));
                        self.first_deals.entry((deal.session, (deal.isin_id, account))).or_insert(deal.time);
                    }
                }
                Fact::Order(account, row) => {
                    self.note_session(row.session, row.time);
                    self.run.holders.insert((row.isin_id, account));
                    let counts = self.run.orders.entry((row.session, row.isin_id)).or_default();
                    self.order_logs.entry((row.isin_id, account)).or_default().count(&row, counts);
                }
                Fact::Position(held) if held.opening != 0 || held.has_traded => {
                    self.run.holders.insert((held.isin_id, held.account));
                }
                Fact::Future(contents) if instruments.contains(&contents.isin_id) => {
                    self.futures.insert((contents.isin_id, contents.session), contents);
                }
                Fact::Option { isin_id } if instruments.contains(&isin_id) => _ = self.options.insert(isin_id),
                Fact::Session { id, time } => self.note_session(id, time),
                Fact::Position(_) | Fact::Future(_) | Fact::Option { .. } => {}
            }
        }
        warnings.extend(rows.warning());
        Ok(rows)
    }

    fn note_session(&mut self, id: i32, time: i64) {
        let start = self.starts.entry(id).or_insert(time);
        *start = time.min(*start);
    }

    /// Takes in the sessions during which a folder was recorded. Its snapshots may also tell of earlier ones, and of a planned one.
    fn cover(&mut self, folder: &Folder, ended: i64) -> Vec<i32> {
        let at = |time| self.starts.iter().rfind(|(_, start)| **start <= time).map(|(id, _)| *id);
        let first = at(folder.began).filter(|_| !folder.is_simulated);
        // The exchange's clock may be ahead of the recorder's.
        let is_planned = |id: i32| {
            Some(id) > at(ended)
                && self.run.orders.keys().all(|key| key.0 != id)
                && self.first_deals.keys().all(|key| key.0 != id)
        };
        let mut ids = Vec::from_iter(self.starts.keys().copied().filter(|&id| Some(id) >= first && !is_planned(id)));
        if ids.is_empty() {
            ids.extend(self.starts.keys().next());
        }
        for (place, &id) in ids.iter().enumerate() {
            let follows = place > 0 || id.checked_sub(1).is_some_and(|before| self.run.sessions.contains_key(&before));
            self.run.sessions.entry(id).or_default().follows |= follows;
        }
        ids
    }

    /// A row of `position` names no session, so its time of arrival tells which one it is of.
    fn place_positions(&mut self, path: &Path, sessions: &[i32]) -> Result<()> {
        let mut placed = vec![BTreeMap::new(); sessions.len()];
        let mut rows = Rows::open(path, &report::POSITIONS[..1])?;
        while let Some(Fact::Position(held)) = rows.next()? {
            let holder = (held.isin_id, held.account);
            let place = sessions.iter().rposition(|id| self.starts[id] <= held.arrival).unwrap_or(0);
            let first_deal = sessions.get(place).and_then(|&id| self.first_deals.get(&(id, holder)));
            // Clearing resets the row before the next session begins.
            let is_reset = !held.has_traded && first_deal.is_some_and(|&time| time < held.arrival);
            if let Some(positions) = placed.get_mut(place + usize::from(is_reset)) {
                positions.insert(holder, held);
            }
        }
        let mut latest = BTreeMap::<Holder, Held>::new();
        for (id, positions) in sessions.iter().zip(placed) {
            // A row that does not change is not sent again.
            for held in latest.values_mut() {
                held.opening = held.contracts;
            }
            latest.extend(positions);
            let known = self.run.sessions.entry(*id).or_default().positions.get_or_insert_default();
            for (&holder, &held) in &latest {
                if known.get(&holder).is_none_or(|other| other.arrival <= held.arrival) {
                    known.insert(holder, held);
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, warnings: &mut Vec<String>) -> Result<Run> {
        let name = self.run.name();
        let mut next_start = i64::MAX;
        for (id, session) in self.run.sessions.iter_mut().rev() {
            session.start = self.starts[id].min(next_start);
            next_start = session.start;
        }
        for (&(isin_id, session), contents) in &self.futures {
            if self.run.sessions.contains_key(&session) {
                let terms = terms(contents).with_context(|| format!("{name}, session {session}"))?;
                self.run.terms.entry(isin_id).or_default().insert(session, terms);
            }
        }
        let table = SESSION_CONTENTS.name;
        let mut left_out = BTreeSet::new();
        for &(session, (isin_id, _)) in self.first_deals.keys() {
            let is_known = self.futures.contains_key(&(isin_id, session)) || self.options.contains(&isin_id);
            if !self.run.sessions.contains_key(&session) {
                left_out.insert(session);
            } else if !is_known {
                bail!("{name}: the instrument {isin_id} has deals in session {session}, but no row in `{table}`");
            }
        }
        for session in left_out {
            warnings.push(format!("{name}: session {session} was over before the recording; its deals are left out"));
        }
        for isin_id in BTreeSet::from_iter(self.run.holders.iter().map(|holder| holder.0)) {
            if self.options.contains(&isin_id) {
                warnings.push(format!("{name}: the instrument {isin_id} is an option; it is left out"));
            } else if !self.run.terms.contains_key(&isin_id) {
                warnings.push(format!("{name}: the instrument {isin_id} has no row in `{table}`; it is left out"));
            }
        }
        Ok(self.run)
    }
}

fn terms(contents: &Contents) -> Result<Terms> {
    let Contents { isin_id, min_step, step_price, .. } = *contents;
    let ticker = Some(contents.ticker.to_string()).filter(|ticker| !ticker.is_empty()).unwrap_or(isin_id.to_string());
    let valuation = Valuation::new(min_step, step_price).with_context(|| {
        format!(
            "the instrument {isin_id} has a step of {min_step} that is worth {step_price}; \
             both must be above zero, and a unit of price worth at most {MAX_UNIT_VALUE}"
        )
    })?;
    Ok(Terms { ticker, valuation, opening_price: contents.opening_price.filter(|&price| price != Price::ZERO) })
}
