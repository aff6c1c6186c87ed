//! When each listener is due, for one call of `cg_conn_process`.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use super::environment::State;
use crate::abi::callback::Callback;
use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::listeners::kind::Buffers;
use crate::schedule::Due;

/// What a delivery works with. A thread keeps it between calls, so that they allocate nothing.
#[derive(Default)]
pub struct Workspace {
    pub next_steps: NextSteps,
    pub buffers: Buffers,
}

impl Workspace {
    /// A call inside a callback gets a new one.
    pub fn lend<T>(body: impl FnOnce(&mut Self) -> T) -> T {
        thread_local! {
            static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let mut workspace = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let result = body(&mut workspace);
        if workspace.next_steps.paused.is_none() {
            workspace.next_steps.targets.clear();
        }
        workspace.buffers.other = None;
        _ = SPARE.try_with(|spare| spare.set(Some(workspace)));
        result
    }
}

/// It holds until a call of the library changes anything.
#[derive(Default)]
pub struct NextSteps {
    /// The environment's count of changes when this was filled.
    changes: Option<u64>,
    /// The connection whose free run has left this for its next call, and the count of changes then.
    paused: Option<(Handle, u64)>,
    /// The connection's own listeners.
    pub targets: Vec<Target>,
    /// The connection of each further listener on the same clock.
    others: Vec<Handle>,
    /// Those of the targets, then those of the others, and perhaps a hold or the simulated exchange.
    pub dues: Vec<Due>,
    /// The place of the simulated exchange. In virtual time it has none, as it moves with the clock.
    pub market: Option<usize>,
    /// The target that went last, if it is due at the same time again. The clock would only choose it once more.
    pub same_again: Option<usize>,
}

/// What a callback needs. It is kept outside the lock, since the callback may destroy its listener.
pub struct Target {
    pub listener: Handle,
    pub callback: Callback,
    pub descriptors: Option<Arc<Descriptors>>,
}

impl NextSteps {
    pub fn invalidate(&mut self) {
        self.changes = None;
    }

    /// A free run ends at each timer of its client. Most timers change nothing, so the next run may go on from here.
    pub fn pause(&mut self, handle: Handle) {
        self.paused = self.changes.map(|changes| (handle, changes));
    }

    /// At the start of a free run. That counts as a change, since another thread may have paused one too.
    pub fn resume(&mut self, state: &mut State, handle: Handle) {
        let is_current = self.paused.take() == Some((handle, state.changes));
        state.changes += 1;
        self.changes = is_current.then_some(state.changes);
    }

    /// Tells whether anything had changed.
    #[inline]
    pub fn update(&mut self, state: &mut State, handle: Handle, now: Instant) -> bool {
        let has_changed = self.changes != Some(state.changes);
        if has_changed {
            self.fill(state, handle, now);
        }
        has_changed
    }

    /// Whether the connection's own listeners are all that the clock has to follow.
    pub fn is_alone(&self) -> bool {
        self.others.is_empty() && self.dues.len() == self.targets.len() + usize::from(self.market.is_some())
    }

    /// After a step of the simulated exchange, which only adds to the ends of logs and to queues of replies.
    #[inline]
    pub fn after_market(&mut self, state: &mut State, handle: Handle, now: Instant) {
        if !self.is_alone() || state.connections.len() > 1 {
            return self.invalidate();
        }
        self.same_again = None;
        let Ok((connection, mut context)) = state.connection(handle, now) else { return };
        for (listener, due) in connection.listeners.iter_mut().zip(&mut self.dues) {
            if matches!(due, Due::Never | Due::Reply(_)) {
                *due = listener.due(&mut context);
            }
        }
        if let (Some(at), Some((trading, clock))) = (self.market, state.market()) {
            self.dues[at] = trading.due(clock, now);
        }
    }

    /// After a target's step.
    #[inline]
    pub fn set_due(&mut self, at: usize, due: Due) {
        self.same_again = (self.dues[at] == due).then_some(at);
        self.dues[at] = due;
    }

    fn fill(&mut self, state: &mut State, handle: Handle, now: Instant) {
        self.changes = Some(state.changes);
        self.paused = None;
        self.same_again = None;
        self.market = None;
        self.targets.clear();
        self.others.clear();
        self.dues.clear();
        let Ok((connection, mut context)) = state.connection(handle, now) else { return };
        for listener in &mut connection.listeners {
            let descriptors = listener.descriptors.clone();
            self.targets.push(Target { listener: listener.handle, callback: listener.callback, descriptors });
            self.dues.push(listener.due(&mut context));
        }
        if state.shares_clock() {
            self.add_others(state, handle, now);
        }
        if !state.exchange.hold.is_empty() {
            self.dues.push(Due::HOLD);
        }
        if let Some((trading, clock)) = state.market().filter(|(_, clock)| !clock.is_virtual()) {
            self.market = Some(self.dues.len());
            self.dues.push(trading.due(clock, now));
        }
    }

    fn add_others(&mut self, state: &mut State, handle: Handle, now: Instant) {
        for at in 0..state.connections.len() {
            let (other, mut context) = state.connection_at(at, now);
            if other.handle == handle {
                continue;
            }
            for listener in &mut other.listeners {
                let due = listener.due(&mut context);
                // In virtual time the turns are taken where the clock is moved.
                if !(other.has_had_its_turn || context.clock.is_virtual()) || matches!(due, Due::Waiting(_)) {
                    self.others.push(other.handle);
                    self.dues.push(due);
                }
            }
        }
    }

    /// The connection of the listener at this place, unless it is a target.
    #[inline]
    pub fn other_connection(&self, at: usize) -> Option<Handle> {
        self.others.get(at.checked_sub(self.targets.len())?).copied()
    }
}
