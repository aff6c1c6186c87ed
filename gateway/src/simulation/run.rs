//! The market's steps in the order of their times. The same inputs always give the same steps.

use std::collections::VecDeque;
use std::time::Duration;

use schemetool_market::command::Outcome;
use schemetool_market::history::HistoryStep;
use schemetool_market::instrument::TradingState;
use schemetool_market::market::Market;
use schemetool_market::time::{MILLISECOND, to_moscow};

use super::history::{History, Source};
use super::journal::{Arrival, Journal};
use super::settings::{Planned, Settings};
use crate::error::FeedError;
use crate::log;
use crate::schedule::UNDATED;
use crate::spool::SpoolCursor;

/// All that a run depends on.
pub struct Inputs {
    pub settings: Settings,
    pub source: Source,
    pub journal: Journal,
    /// What is earlier is in the snapshots.
    pub start: i64,
    /// History and the timetable end here. Commands are still answered.
    pub stop: i64,
}

/// What a step means beyond its rows.
pub enum Happened {
    Nothing,
    Command(Outcome),
    Outage(Duration),
}

/// The steps of a change of session.
enum SessionStep {
    Clearing,
    Start(i32),
    Resume(TradingState),
}

/// Of equal times, the earlier kind goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Session,
    Timetable,
    History,
    Silence,
    Command,
}

pub struct Run {
    pub market: Market,
    /// That of the last step.
    time: i64,
    /// How many there have been.
    pub steps: u64,
    next: Option<(i64, Cause)>,
    session_steps: VecDeque<SessionStep>,
    /// How much of the timetable is done.
    planned: usize,
    history: Box<dyn History>,
    /// It has no rows once history is over.
    next_historical: HistoryStep,
    /// The highest session that history has shown.
    historical_session: i32,
    /// When a silent login loses its orders.
    disconnect: Option<i64>,
    commands: SpoolCursor,
    next_command: Option<Arrival>,
}

impl Run {
    pub fn new(inputs: &Inputs) -> Result<Self, FeedError> {
        let mut run = Self {
            market: Market::new(&inputs.settings.instruments),
            time: inputs.start - MILLISECOND,
            steps: 0,
            next: None,
            session_steps: VecDeque::new(),
            planned: 0,
            history: inputs.source.open(&inputs.settings.instruments)?,
            next_historical: HistoryStep::default(),
            historical_session: 0,
            disconnect: None,
            commands: SpoolCursor::default(),
            next_command: None,
        };
        run.read_history(inputs)?;
        if let Some(first) = run.next_historical.rows.first() {
            run.time = run.time.min(run.next_historical.time);
            run.historical_session = first.session;
        }
        let session = if run.historical_session > 0 { run.historical_session } else { inputs.settings.session };
        run.session_steps.extend([SessionStep::Start(session), SessionStep::Resume(TradingState::Running)]);
        run.look_for_commands(inputs)?;
        Ok(run)
    }

    #[inline]
    pub fn next_time(&self) -> Option<i64> {
        self.next.map(|(time, _)| time)
    }

    /// Whether anything is left that comes with no command.
    #[inline]
    pub fn has_more_to_play(&self, inputs: &Inputs) -> bool {
        !self.next_historical.rows.is_empty() || !self.session_steps.is_empty() || self.next_planned(inputs).is_some()
    }

    #[inline]
    fn next_planned(&self, inputs: &Inputs) -> Option<(i64, Planned)> {
        inputs.settings.timetable.get(self.planned).copied().filter(|&(time, _)| time < inputs.stop)
    }

    /// After the journal has grown.
    pub fn look_for_commands(&mut self, inputs: &Inputs) -> Result<(), FeedError> {
        if self.next_command.is_none() {
            self.next_command = inputs.journal.next(&mut self.commands, &inputs.settings.broker)?;
        }
        self.choose_next(inputs);
        Ok(())
    }

    #[inline]
    fn choose_next(&mut self, inputs: &Inputs) {
        let mut next = None;
        let mut offer = |time: Option<i64>, cause| {
            if let Some(time) = time.map(|time| time.max(self.time))
                && next.is_none_or(|(earliest, _)| time < earliest)
            {
                next = Some((time, cause));
            }
        };
        offer(self.session_steps.front().map(|_| self.time), Cause::Session);
        offer(self.next_planned(inputs).map(|(time, _)| time), Cause::Timetable);
        offer(self.next_historical.rows.first().map(|_| self.next_historical.time), Cause::History);
        offer(self.disconnect, Cause::Silence);
        offer(self.next_command.as_ref().map(|arrival| arrival.time), Cause::Command);
        self.next = next;
    }

    #[inline]
    fn read_history(&mut self, inputs: &Inputs) -> Result<(), FeedError> {
        let step = &mut self.next_historical;
        if self.history.next_step(step)?.is_none() || step.time >= inputs.stop {
            step.rows.clear();
        } else if step.time == UNDATED {
            step.time = self.time;
            for row in &mut step.rows {
                row.time = self.time;
            }
        }
        Ok(())
    }

    /// Takes the next step. The market's own [`step`](Market::step) then has its rows.
    #[inline]
    pub fn advance(&mut self, inputs: &Inputs) -> Result<Happened, FeedError> {
        let Some((time, cause)) = self.next else { return Ok(Happened::Nothing) };
        self.time = time;
        self.steps += 1;
        let mut happened = Happened::Nothing;
        match cause {
            Cause::Session => self.change_session(),
            Cause::Timetable => happened = self.follow_timetable(inputs),
            Cause::History => self.follow_history(inputs)?,
            Cause::Silence => {
                self.disconnect = None;
                self.market.cancel_on_disconnect(time);
            }
            Cause::Command => happened = self.execute(inputs)?,
        }
        self.choose_next(inputs);
        Ok(happened)
    }

    fn change_session(&mut self) {
        match self.session_steps.pop_front() {
            Some(SessionStep::Clearing) => self.market.start_clearing(self.time),
            Some(SessionStep::Start(id)) => self.market.start_session(self.time, id),
            Some(SessionStep::Resume(state)) => self.market.set_state(self.time, None, state),
            None => self.market.pass(self.time),
        }
    }

    /// A pause of the timetable outlasts it.
    fn start_change_of_session(&mut self, least_id: i32) {
        let session = self.market.session();
        let state = if session.state == TradingState::Ended { TradingState::Running } else { session.state };
        let id = least_id.max(session.id.saturating_add(1));
        self.session_steps.extend([SessionStep::Clearing, SessionStep::Start(id), SessionStep::Resume(state)]);
        self.change_session();
    }

    fn follow_timetable(&mut self, inputs: &Inputs) -> Happened {
        let (_, planned) = inputs.settings.timetable[self.planned];
        self.planned += 1;
        match planned {
            Planned::State(listing, state) => self.market.set_state(self.time, listing, state),
            Planned::NewSession => self.start_change_of_session(0),
            Planned::Outage(lasts) => {
                self.market.pass(self.time);
                return Happened::Outage(lasts);
            }
        }
        Happened::Nothing
    }

    #[inline]
    fn follow_history(&mut self, inputs: &Inputs) -> Result<(), FeedError> {
        let step = &self.next_historical;
        if step.rows[0].session > self.historical_session {
            self.historical_session = step.rows[0].session;
            self.start_change_of_session(self.historical_session);
            return Ok(());
        }
        self.market.rematch(self.time, &step.rows, step.queueing);
        if self.market.first_disagreement() == Some(self.time) && matches!(inputs.source, Source::OrderLog(_)) {
            log::warn(&format!(
                "at {} the matcher made a trade that the history does not have, with no order of yours in that book; the history may lack rows",
                to_moscow(self.time)
            ));
        }
        self.read_history(inputs)
    }

    fn execute(&mut self, inputs: &Inputs) -> Result<Happened, FeedError> {
        self.market.pass(self.time);
        self.disconnect = inputs.settings.cancel_on_disconnect.map(|silence| self.time.saturating_add(silence));
        let command = self.next_command.take().and_then(|arrival| arrival.command);
        let outcome = command.map(|command| self.market.execute(self.time, &command?));
        self.look_for_commands(inputs)?;
        Ok(outcome.map_or(Happened::Nothing, Happened::Command))
    }
}
