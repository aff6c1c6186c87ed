//! One call of `cg_conn_process`: the listeners' messages, in the clock's order.

use std::ops::ControlFlow;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::code;
use schemetool_runtime::stream::Event;

use super::environment::{Environment, State};
use super::next_steps::{NextSteps, Workspace};
use crate::abi::handles::Handle;
use crate::abi::states::{CloseCause, ObjectState};
use crate::error::{Result, require_state};
use crate::exchange::Context;
use crate::listeners::kind::Step;
use crate::log;
use crate::schedule::{Due, Idle};
use crate::strict::threads::{CallContext, OwnerThread};

/// How soon a waiting `process` notices what another thread has posted.
const LONGEST_SLEEP: Duration = Duration::from_millis(5);

/// The most messages in one call, so that the program's own loop gets its turn.
const BATCH: usize = 256;

/// It also gets one whenever the feeds' time moves so far, so that it acts before the future comes, at any speed.
const MOMENT_NANOS: i64 = 1_000_000;

enum Outcome {
    Delivered,
    Idle(Idle),
    /// The next step is that of another connection on the same clock.
    GaveWay(Handle),
    /// The connection is to break.
    Break,
}

/// What this call has delivered so far.
struct Batch {
    messages: usize,
    /// The feeds' time that the program has reached.
    moment: Option<i64>,
}

impl Batch {
    /// Whether a step that is due at `time` belongs to this call.
    #[inline]
    fn takes(&mut self, due: &Due, time: i64) -> bool {
        match due {
            _ if self.messages >= BATCH => return false,
            Due::Now => {}
            Due::Snapshot(_) => self.moment = self.moment.max(Some(time)),
            Due::Unmarked(_) if self.moment.is_none() => self.moment = Some(time),
            _ if self.messages == 0 => self.moment = Some(time),
            Due::At(_) | Due::Unmarked(_) | Due::Reply(_) => {
                return time.saturating_sub(self.moment.unwrap_or(0)) < MOMENT_NANOS;
            }
            _ => return false,
        }
        true
    }
}

pub fn process(environment: &Environment, handle: Handle, timeout: Duration) -> Result {
    let mut now = environment.real_time.now();
    let deadline = now + timeout;
    loop {
        start(environment, handle, now)?;
        match CallContext::Callback.run(|| Workspace::lend(|work| deliver(environment, handle, work, now)))? {
            Outcome::Delivered | Outcome::GaveWay(_) => return Ok(()),
            Outcome::Idle(_) if now >= deadline || environment.lock().virtual_clock().is_some() => {
                return Err(code::TIMEOUT);
            }
            Outcome::Idle(Idle(until)) => {
                // A program that waits may be stopped by a signal, and then closes nothing.
                environment.lock().exchange.save_recordings();
                environment.real_time.sleep_until(until.unwrap_or(deadline).min(deadline).min(now + LONGEST_SLEEP));
                now = environment.real_time.now();
            }
            Outcome::Break => return Err(break_connection(environment, handle, now)),
        }
    }
}

/// Gives the code that the call fails with.
pub(super) fn break_connection(environment: &Environment, handle: Handle, now: Instant) -> u32 {
    match environment.lock_to_change().connection(handle, now) {
        Ok((connection, mut context)) => connection.close(CloseCause::Failure, &mut context),
        Err(code) => return code,
    }
    code::INTERNAL
}

fn start(environment: &Environment, handle: Handle, now: Instant) -> Result {
    let mut state = environment.lock();
    state.start_outage(now);
    let (connection, mut context) = state.connection(handle, now)?;
    connection.owner = OwnerThread::this();
    connection.close_if_neglected(&mut context);
    connection.last_processed = now;
    connection.has_had_its_turn = false;
    require_state(connection.is_active())
}

/// Delivers what is due. Every call of the library from this thread meanwhile comes from a callback.
fn deliver(environment: &Environment, handle: Handle, work: &mut Workspace, now: Instant) -> Result<Outcome> {
    work.next_steps.invalidate();
    let mut state = environment.lock_to_change();
    let (connection, context) = state.connection(handle, now)?;
    if connection.is_cut_off {
        return Ok(Outcome::Break);
    }
    let began = context.clock.time();
    let mut batch = Batch { messages: 0, moment: began };
    loop {
        let next_steps = &mut work.next_steps;
        next_steps.update(&mut state, handle, now);
        // A callback may have destroyed it.
        let Ok((connection, mut context)) = state.connection(handle, now) else { return Ok(Outcome::Delivered) };
        if !connection.close_messages.is_empty() {
            drop(state);
            batch.messages += deliver_close_messages(environment, handle);
            state = environment.lock_to_change();
            continue;
        }
        let at = match next_steps.same_again {
            Some(at) if batch.messages < BATCH => at,
            _ => match choose(next_steps, &mut batch, &mut context) {
                Ok(at) => at,
                Err(Outcome::GaveWay(other)) => {
                    state.find(other)?.has_had_its_turn = true;
                    return Ok(Outcome::GaveWay(other));
                }
                Err(outcome) => return Ok(outcome),
            },
        };
        if next_steps.market == Some(at) {
            if advance_market(&mut state, began, now).is_break() {
                return Ok(Outcome::Delivered);
            }
            next_steps.after_market(&mut state, handle, now);
            continue;
        }
        let delivered;
        (state, delivered) = deliver_step(environment, state, handle, at, work, now)?;
        match delivered {
            Delivered::Nothing => {}
            Delivered::Message => batch.messages += 1,
            Delivered::Break => return Ok(Outcome::Break),
        }
    }
}

pub(super) enum Delivered {
    Nothing,
    Message,
    /// The connection is to break.
    Break,
}

/// Takes the step of the listener at this place. The lock is released while its callback runs.
#[inline(always)]
pub(super) fn deliver_step<'a>(
    environment: &'a Environment,
    mut state: MutexGuard<'a, State>,
    handle: Handle,
    at: usize,
    Workspace { next_steps, buffers }: &mut Workspace,
    now: Instant,
) -> Result<(MutexGuard<'a, State>, Delivered)> {
    let (connection, mut context) = state.connection(handle, now)?;
    let listener = &mut connection.listeners[at];
    let step = listener.step(buffers, &mut context);
    match step {
        Step::Break => return Ok((state, Delivered::Break)),
        Step::Close(cause) => {
            connection.close_listener(next_steps.targets[at].listener, cause, &mut context)?;
            next_steps.invalidate();
            return Ok((state, Delivered::Message));
        }
        _ => next_steps.set_due(at, listener.due(&mut context)),
    }
    let Some(message) = buffers.message(step) else { return Ok((state, Delivered::Nothing)) };
    let has_opened = listener.state() == ObjectState::Active;
    drop(state);
    let target = &next_steps.targets[at];
    let call = || target.callback.call(handle, target.listener, &message, target.descriptors.as_deref());
    let result = if has_opened { call() } else { CallContext::BeforeOpen.run(call) };
    let mut state = environment.lock();
    if result != code::OK {
        log::own(&format!("a callback returned the error {result:#x}, so its listener has closed"));
        if let Ok((connection, mut context)) = state.connection(handle, now) {
            _ = connection.close_listener(target.listener, CloseCause::User, &mut context);
        }
        next_steps.invalidate();
    } else if matches!(step, Step::Row) && state.exchange.is_last_before_drop() {
        return Ok((state, Delivered::Break));
    } else if let Message::Stream(Event::Online) = message {
        // It may have ended a hold.
        next_steps.invalidate();
    }
    Ok((state, Delivered::Message))
}

/// Takes the simulated exchange's step. It breaks where the program is to have its turn.
///
/// A program whose streams are quiet may be about to open others. So one call moves the market no further
/// than it has come since a stream last opened.
fn advance_market(state: &mut State, began: Option<i64>, now: Instant) -> ControlFlow<()> {
    let Some((trading, clock)) = state.market() else { return ControlFlow::Break(()) };
    trading.advance(clock, now);
    let began = began.unwrap_or(0);
    let allowed = began.saturating_sub(trading.simulation.last_opening()).max(MOMENT_NANOS);
    let is_far = trading.simulation.time().saturating_sub(began) > allowed;
    if is_far || trading.outage.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Moves the clock to the next step, and gives its listener's place. The error is how this call ends.
fn choose(next_steps: &NextSteps, batch: &mut Batch, context: &mut Context<'_>) -> Result<usize, Outcome> {
    let dues = &next_steps.dues;
    let at = match context.clock.choose(dues, context.now) {
        Ok(at) if batch.takes(&dues[at], context.clock.time_of(&dues[at])) => at,
        Err(idle) if batch.messages == 0 => return Err(Outcome::Idle(idle)),
        _ => return Err(Outcome::Delivered),
    };
    if let Some(other) = next_steps.other_connection(at) {
        return Err(if batch.messages == 0 { Outcome::GaveWay(other) } else { Outcome::Delivered });
    }
    context.clock.advance(&dues[at], dues, context.now);
    Ok(at)
}

/// Gives how many there were.
pub fn deliver_close_messages(environment: &Environment, handle: Handle) -> usize {
    let next = || environment.lock().find(handle).ok()?.close_messages.pop_front();
    CallContext::Callback.run(|| {
        let mut count = 0;
        while let Some((listener, callback, message)) = next() {
            callback.call(handle, listener, &message.message(), None);
            count += 1;
        }
        count
    })
}
