//! One gateway: the exchange and every connection to it, behind one lock.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Settings;

use super::connection::Connection;
use crate::abi::handles::Handle;
use crate::error::{Result, invalid, lock};
use crate::exchange::memory::Memory;
use crate::exchange::{Context, Exchange};
use crate::log::Host;
use crate::options::Options;
use crate::schedule::Clock;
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
    /// In the order of their making. One that is destroyed stays until its children are too.
    pub(super) connections: Vec<(Connection, Clock)>,
    /// Grows with each call that may change what is due.
    pub(super) changes: u64,
    speed: Option<f64>,
    strictness: Strictness,
    names: BTreeMap<String, Handle>,
    unnamed: u64,
}

impl Environment {
    pub fn new(options: Options, host: Host, memory: Memory) -> Result<Self, String> {
        let Options { speed, strictness, .. } = options;
        let state = State {
            exchange: Exchange::new(options, host, memory)?,
            connections: Vec::new(),
            changes: 0,
            speed,
            strictness,
            names: BTreeMap::new(),
            unnamed: 0,
        };
        Ok(Self { strictness, real_time: RealTime::default(), state: Mutex::new(state) })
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
        let found = self.connections.iter_mut().find(|(connection, _)| connection.handle == handle);
        let (connection, clock) = found.ok_or(code::INVALID_ARGUMENT)?;
        Ok((connection, Context { exchange: &mut self.exchange, clock, strictness: self.strictness, now }))
    }

    pub(super) fn find(&mut self, handle: Handle) -> Result<&mut Connection> {
        let mut connections = self.connections.iter_mut().map(|(connection, _)| connection);
        connections.find(|connection| connection.handle == handle).ok_or(code::INVALID_ARGUMENT)
    }

    pub(super) fn add_connection(&mut self, connection: Connection) {
        self.connections.push((connection, Clock::new(self.speed)));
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
        let has_name = |handle| self.names.values().any(|owner| *owner == handle);
        self.connections.retain(|(connection, _)| has_name(connection.handle) || connection.has_children());
    }

    /// How many connections, listeners and publishers there are.
    pub fn objects(&self) -> usize {
        self.names.len()
    }

    /// The latest time that any connection has played.
    pub fn time(&self) -> Option<i64> {
        self.connections.iter().filter_map(|(_, clock)| clock.time()).max()
    }

    /// Whether a feed has ended, and every listener is open and has nothing more to come.
    pub fn is_played_out(&mut self, now: Instant) -> bool {
        if !self.exchange.memory.has_reached_an_end {
            return false;
        }
        for (connection, clock) in &mut self.connections {
            let mut context = Context { exchange: &mut self.exchange, clock, strictness: self.strictness, now };
            if !connection.listeners.iter_mut().all(|listener| listener.is_played_out(&mut context)) {
                return false;
            }
        }
        true
    }
}
