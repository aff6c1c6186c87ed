//! One gateway: the exchange and every connection to it, behind one lock.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use schemetool_client::internal::Status;
use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Settings;

use super::connection::Connection;
use crate::abi::handles::Handle;
use crate::error::{Result, invalid, lock};
use crate::exchange::memory::Memory;
use crate::exchange::trading::Trading;
use crate::exchange::{Context, Exchange};
use crate::feeds::first_time;
use crate::log::Host;
use crate::options::{ClockMode, Options};
use crate::schedule::{Clock, Speed};
use crate::strict::rules::Strictness;
use crate::time::RealTime;

pub struct Environment {
    pub strictness: Strictness,
    pub real_time: RealTime,
    state: Mutex<State>,
}

/// Its lock is never held while a program's callback runs, so a callback may call anything.
pub struct State {
    pub exchange: Exchange,
    /// Those of the clients in this process, which may have no listener yet, or none during a break.
    pub subscriptions: Vec<Arc<Status>>,
    /// In the order of their making. One that is destroyed stays until its children are too.
    pub(super) connections: Vec<Connection>,
    clocks: Clocks,
    /// Grows with each call that may change what is due.
    pub(super) changes: u64,
    speed: Speed,
    strictness: Strictness,
    names: BTreeMap<String, Handle>,
    unnamed: u64,
}

enum Clocks {
    Shared(Clock),
    /// In the order of the connections.
    PerConnection(Vec<Clock>),
}

impl Clocks {
    #[inline]
    fn of(&mut self, connection: usize) -> &mut Clock {
        match self {
            Self::Shared(clock) => clock,
            Self::PerConnection(clocks) => &mut clocks[connection],
        }
    }
}

impl Environment {
    pub fn new(options: Options, host: Host, memory: Memory) -> Result<Self, String> {
        let Options { clocks, strictness, .. } = options;
        let real_time = RealTime::default();
        let speed = options.speed.map_or(Speed::Full, Speed::Ratio);
        let mut exchange = Exchange::new(options, host, memory)?;
        let start = exchange.trading.as_ref().map(|trading| trading.simulation.start()).or(exchange.start);
        let clocks = match clocks {
            ClockMode::PerConnection if exchange.trading.is_none() => Clocks::PerConnection(Vec::new()),
            ClockMode::PerConnection | ClockMode::Shared => Clocks::Shared(Clock::new(speed, start)),
            ClockMode::Virtual => {
                let start = start.unwrap_or_else(|| first_time::of(&mut exchange.catalog));
                Clocks::Shared(Clock::new(Speed::Virtual(real_time.now()), Some(start)))
            }
        };
        let state = State {
            exchange,
            subscriptions: Vec::new(),
            connections: Vec::new(),
            clocks,
            changes: 0,
            speed,
            strictness,
            names: BTreeMap::new(),
            unnamed: 0,
        };
        Ok(Self { strictness, real_time, state: Mutex::new(state) })
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// For a call that may change what is due.
    pub fn lock_to_change(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        state.changes += 1;
        state
    }
}

impl State {
    /// A connection, and what its listeners and publishers work with.
    #[inline]
    pub(super) fn connection(&mut self, handle: Handle, now: Instant) -> Result<(&mut Connection, Context<'_>)> {
        let at = self.connections.iter().position(|connection| connection.handle == handle);
        Ok(self.connection_at(at.ok_or(code::INVALID_ARGUMENT)?, now))
    }

    #[inline]
    pub(super) fn connection_at(&mut self, at: usize, now: Instant) -> (&mut Connection, Context<'_>) {
        let clock = self.clocks.of(at);
        (&mut self.connections[at], Context { exchange: &mut self.exchange, clock, strictness: self.strictness, now })
    }

    pub(super) fn find(&mut self, handle: Handle) -> Result<&mut Connection> {
        self.connections.iter_mut().find(|connection| connection.handle == handle).ok_or(code::INVALID_ARGUMENT)
    }

    pub(super) fn virtual_clock(&mut self) -> Option<&mut Clock> {
        match &mut self.clocks {
            Clocks::Shared(clock) if clock.is_virtual() => Some(clock),
            _ => None,
        }
    }

    /// The simulated exchange and its clock, unless that is held.
    #[inline]
    pub(super) fn market(&mut self) -> Option<(&mut Trading, &mut Clock)> {
        match (&mut self.exchange.trading, &mut self.clocks) {
            (Some(trading), Clocks::Shared(clock)) if self.exchange.hold.is_empty() => Some((trading, clock)),
            _ => None,
        }
    }

    /// Starts the outage that the simulated exchange's timetable has come to, unless it is over already.
    #[inline]
    pub(super) fn start_outage(&mut self, now: Instant) {
        let Some((trading, clock)) = self.market() else { return };
        let Some((start, lasts)) = trading.outage.take() else { return };
        if clock.present(now) <= Some(start.saturating_add(lasts.as_nanos() as i64)) {
            self.exchange.outage = clock.outage(start, lasts, now);
            for connection in &mut self.connections {
                connection.cut_off();
            }
        }
    }

    pub(super) fn shares_clock(&self) -> bool {
        matches!(self.clocks, Clocks::Shared(_))
    }

    pub(super) fn add_connection(&mut self, connection: Connection) {
        self.connections.push(connection);
        if let Clocks::PerConnection(clocks) = &mut self.clocks {
            clocks.push(Clock::new(self.speed, self.exchange.start));
        }
    }

    /// Has `make` add an object, under the `name` of its URL.
    pub(super) fn create(
        &mut self,
        settings: Settings<'_>,
        make: impl FnOnce(&mut Self, Handle, &str) -> Result,
    ) -> Result<Handle> {
        let name = match settings.get("name") {
            Some(name) => name.into(),
            None => {
                self.unnamed += 1;
                format!("noname_{}", self.unnamed)
            }
        };
        if self.names.contains_key(&name) {
            return Err(invalid(format_args!("another object has the name `{name}`")));
        }
        let handle = Handle::new();
        make(self, handle, &name)?;
        self.names.insert(name, handle);
        Ok(handle)
    }

    /// Ends an object's handle, and frees its name.
    pub(super) fn remove(&mut self, handle: Handle) {
        handle.unregister();
        self.names.retain(|_, owner| *owner != handle);
        let is_needed = |connection: &Connection| {
            connection.has_children() || self.names.values().any(|owner| *owner == connection.handle)
        };
        if let Some(at) = self.connections.iter().position(|connection| !is_needed(connection)) {
            self.connections.remove(at);
            if let Clocks::PerConnection(clocks) = &mut self.clocks {
                clocks.remove(at);
            }
        }
    }

    /// How many connections, listeners and publishers there are.
    pub fn objects(&self) -> usize {
        self.names.len()
    }

    /// The latest time that any connection has played.
    pub fn time(&self) -> Option<i64> {
        match &self.clocks {
            Clocks::Shared(clock) => clock.time(),
            Clocks::PerConnection(clocks) => clocks.iter().filter_map(Clock::time).max(),
        }
    }

    /// Whether a feed has ended, and every listener is open and has nothing more to come.
    pub fn is_played_out(&mut self, now: Instant) -> bool {
        let is_behind = |status: &Arc<Status>| status.is_active() && !status.is_online();
        if !self.exchange.memory.has_reached_an_end || self.subscriptions.iter().any(is_behind) {
            return false;
        }
        if self
            .exchange
            .trading
            .as_ref()
            .is_some_and(|trading| trading.simulation.has_more_to_play() || trading.has_commands())
        {
            return false;
        }
        for at in 0..self.connections.len() {
            let (connection, mut context) = self.connection_at(at, now);
            if !connection.listeners.iter_mut().all(|listener| listener.is_played_out(&mut context)) {
                return false;
            }
        }
        self.exchange.save_recordings();
        true
    }
}
