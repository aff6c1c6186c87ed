//! A publisher's commands, from their posting to their outcome. It runs no handler itself.

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::{Data, key};
use schemetool_runtime::cgate::code;
use schemetool_runtime::{Layout, LayoutError, Message};

use super::failure::{Failure, MaybeExecuted, NotExecuted};
use super::rate_limit::RateLimiter;
use super::reply::common_failure;
use crate::clock::{self, Clock};
use crate::error::HandlerResult;
use crate::ffi::{Outgoing, PostFailure};
use crate::session::SharedPublisher;
use crate::status::StreamSet;

/// The exchange advises about a minute.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// How long after its timeout the library gets to report one, counted from when we first look.
const GRACE: Duration = Duration::from_secs(1);

/// A reply's id and bytes.
pub type RawOutcome<'a> = Result<(u32, &'a [u8]), Failure>;

/// Takes the outcomes of many commands, each with the number that it was posted with.
pub type SharedCallback<S> = Rc<dyn Fn(&mut S, u64, RawOutcome<'_>) -> HandlerResult>;

type OwnCallback<S> = Box<dyn FnOnce(&mut S, RawOutcome<'_>) -> HandlerResult>;

pub enum Callback<S> {
    Own(OwnCallback<S>),
    /// It needs no allocation for each command.
    Shared(SharedCallback<S>, u64),
}

impl<S> Callback<S> {
    pub fn call(self, state: &mut S, outcome: RawOutcome<'_>) -> HandlerResult {
        match self {
            Self::Own(callback) => callback(state, outcome),
            Self::Shared(callback, number) => callback(state, number, outcome),
        }
    }
}

/// A type of command.
#[derive(Clone, Copy)]
pub enum CommandType {
    Compiled {
        id: TypeId,
        locate: fn(&Layout) -> Result<usize, LayoutError>,
    },
    /// The table at this index of the publisher's own layout.
    Table(usize),
}

impl CommandType {
    pub fn of<M: Message>() -> Self {
        Self::Compiled { id: TypeId::of::<M>(), locate: Layout::locate::<M> }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum PublisherState {
    Up,
    Down,
    Closed,
}

struct PendingRequest<S> {
    deadline: Instant,
    callback: Callback<S>,
}

struct QueuedRequest<S> {
    kind: CommandType,
    data: Vec<u8>,
    expires: Instant,
    callback: Callback<S>,
}

/// A command that has left, or may have.
pub struct SentRequest {
    user_id: u32,
    failure: Option<Failure>,
}

pub struct RequestTracker<S> {
    pub clock: Clock,
    pub raw: SharedPublisher,
    pub state: PublisherState,
    pub has_been_ready: bool,
    /// Nothing but a heartbeat is sent unless they are all online.
    pub awaited: StreamSet,
    pub timeout: Duration,
    pub limiter: RateLimiter,
    /// Its capacity, and how long a command may wait in it.
    pub queueing: Option<(usize, Duration)>,
    pub layout: Layout,
    /// Each kind that is as the layout has it, with its index.
    verified: Vec<(TypeId, usize)>,
    last_user_id: u32,
    /// Sent, and within their timeout. The order of their ids is that of their deadlines.
    pending: BTreeMap<u32, PendingRequest<S>>,
    /// Past their timeout, and within the grace.
    overdue: BTreeMap<u32, PendingRequest<S>>,
    queue: VecDeque<QueuedRequest<S>>,
    /// Outcomes that their callbacks have yet to get.
    pub outcomes: VecDeque<(Callback<S>, Failure)>,
}

impl<S> RequestTracker<S> {
    pub fn new(awaited: StreamSet, clock: Clock) -> Self {
        Self {
            clock,
            raw: SharedPublisher::default(),
            state: PublisherState::Down,
            has_been_ready: false,
            awaited,
            timeout: DEFAULT_TIMEOUT,
            limiter: RateLimiter::default(),
            queueing: None,
            layout: Layout::default(),
            verified: Vec::new(),
            last_user_id: 0,
            pending: BTreeMap::new(),
            overdue: BTreeMap::new(),
            queue: VecDeque::new(),
            outcomes: VecDeque::new(),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.state == PublisherState::Up && self.awaited.are_online()
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.overdue.is_empty() && self.queue.is_empty() && self.outcomes.is_empty()
    }

    /// It may say so without need. It must not read the clock, because the gateway asks while it holds the clock's lock.
    #[inline]
    pub fn needs_turn_within(&self, start: Instant, deadline: Instant) -> bool {
        !self.queue.is_empty()
            || !self.outcomes.is_empty()
            || self.limiter.penalty_ends.is_some_and(|end| (start..deadline).contains(&end))
            || self.pending.first_key_value().is_some_and(|(_, oldest)| oldest.deadline < deadline)
    }

    /// When a reply is next overdue, or a queued request expires or may be sent.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let first = |requests: &BTreeMap<u32, PendingRequest<S>>| Some(requests.first_key_value()?.1.deadline);
        let queued = self.queue.front();
        clock::earliest([
            first(&self.pending),
            first(&self.overdue),
            queued.map(|queued| queued.expires),
            queued.and_then(|_| self.limiter.blocked_until(now)),
        ])
    }

    pub fn on_open(&mut self) -> Result<(), String> {
        let Some(layout) = self.raw.borrow().as_ref().map(|publisher| publisher.layout()) else { return Ok(()) };
        self.layout = layout?;
        self.verified.clear();
        self.state = PublisherState::Up;
        Ok(())
    }

    /// No reply will come to what was sent.
    pub fn on_close(&mut self) {
        if self.state == PublisherState::Up {
            self.state = PublisherState::Down;
        }
        let cut_off =
            std::mem::take(&mut self.overdue).into_values().chain(std::mem::take(&mut self.pending).into_values());
        self.outcomes.extend(cut_off.map(|pending| (pending.callback, MaybeExecuted::LinkLost.into())));
    }

    pub fn close(&mut self) {
        self.on_close();
        self.state = PublisherState::Closed;
        self.outcomes.extend(self.queue.drain(..).map(|queued| (queued.callback, NotExecuted::Closed.into())));
    }

    #[inline]
    fn locate(&mut self, kind: CommandType) -> Result<(usize, usize), NotExecuted> {
        let index = match kind {
            CommandType::Table(index) => index,
            CommandType::Compiled { id, .. }
                if let Some(&(_, index)) = self.verified.iter().find(|known| known.0 == id) =>
            {
                index
            }
            CommandType::Compiled { id, locate } => {
                let index = locate(&self.layout).map_err(|difference| NotExecuted::Invalid(difference.to_string()))?;
                self.verified.push((id, index));
                index
            }
        };
        let table =
            self.layout.tables.get(index).ok_or_else(|| NotExecuted::Invalid("there is no such table".into()))?;
        Ok((index, table.fields.last().map_or(0, |last| last.offset + last.size)))
    }

    /// Whether a command could leave now. A heartbeat `is_exempt` from our own limit, and from waiting for streams.
    #[inline]
    pub fn check(&self, is_exempt: bool) -> Result<(), NotExecuted> {
        match self.state {
            PublisherState::Closed => return Err(NotExecuted::Closed),
            PublisherState::Down => return Err(NotExecuted::LinkDown),
            PublisherState::Up if !is_exempt && let Some(stream) = self.awaited.first_offline() => {
                return Err(NotExecuted::StreamOffline(stream.into()));
            }
            PublisherState::Up if self.limiter.cannot_block() => return Ok(()),
            PublisherState::Up => {}
        }
        let now = self.clock.now();
        let blocked_until = if is_exempt { self.limiter.penalised_until(now) } else { self.limiter.blocked_until(now) };
        blocked_until.map_or(Ok(()), |end| Err(NotExecuted::Throttled(end - now)))
    }

    /// The one place where a command leaves.
    #[inline]
    pub fn transmit(
        &mut self,
        kind: CommandType,
        data: &[u8],
        user_id: Option<u32>,
        is_exempt: bool,
    ) -> Result<(), Failure> {
        self.check(is_exempt)?;
        let (index, needed) = self.locate(kind)?;
        let outgoing = Outgoing { key_kind: key::INDEX, key: index as u64, data, needed, user_id };
        let posted = self.raw.borrow().as_ref().ok_or(NotExecuted::LinkDown)?.post(&outgoing);
        if self.limiter.limit.is_some() && !matches!(posted, Err(PostFailure::NotSent(_))) {
            // From after the post, which may have been slow.
            self.limiter.count(self.clock.now());
        }
        posted.map_err(|failure| match failure {
            PostFailure::NotSent(failure) if failure.code == code::INCORRECT_STATE => NotExecuted::LinkDown.into(),
            PostFailure::NotSent(failure) => NotExecuted::Invalid(failure.description).into(),
            PostFailure::Unknown(failure) => MaybeExecuted::Library(failure.description).into(),
        })
    }

    #[inline]
    pub fn request(&mut self, kind: CommandType, data: &[u8]) -> Result<SentRequest, NotExecuted> {
        let mut user_id = self.last_user_id.wrapping_add(1);
        while user_id == 0 || self.pending.contains_key(&user_id) || self.overdue.contains_key(&user_id) {
            user_id = user_id.wrapping_add(1);
        }
        self.last_user_id = user_id;
        match self.transmit(kind, data, Some(user_id), false) {
            Err(Failure::NotExecuted(cause)) => Err(cause),
            sent => Ok(SentRequest { user_id, failure: sent.err() }),
        }
    }

    /// Sends a request now. `None` if it is to be queued instead.
    #[inline]
    pub fn post(&mut self, kind: CommandType, data: &[u8]) -> Result<Option<SentRequest>, NotExecuted> {
        let Some((capacity, _)) = self.queueing else { return self.request(kind, data).map(Some) };
        if self.queue.is_empty() {
            match self.request(kind, data) {
                Err(NotExecuted::LinkDown | NotExecuted::StreamOffline(_) | NotExecuted::Throttled(_)) => {}
                sent => return sent.map(Some),
            }
        }
        if self.queue.len() < capacity { Ok(None) } else { Err(NotExecuted::QueueFull) }
    }

    pub fn await_reply(&mut self, sent: SentRequest, callback: Callback<S>) {
        if let Some(failure) = sent.failure {
            return self.outcomes.push_back((callback, failure));
        }
        let deadline = self.clock.after(self.timeout);
        self.pending.insert(sent.user_id, PendingRequest { deadline, callback });
    }

    pub fn enqueue(&mut self, kind: CommandType, data: &[u8], callback: Callback<S>) {
        let expires = self.clock.after(self.queueing.map_or(Duration::ZERO, |(_, expiry)| expiry));
        self.queue.push_back(QueuedRequest { kind, data: data.into(), expires, callback });
    }

    /// Sends what the queue may, in order.
    pub fn flush(&mut self) {
        while let Some(queued) = self.queue.pop_front() {
            let is_late = self.clock.now() >= queued.expires;
            let sent = if is_late { Err(NotExecuted::Expired) } else { self.request(queued.kind, &queued.data) };
            match sent {
                Ok(sent) => self.await_reply(sent, queued.callback),
                Err(NotExecuted::LinkDown | NotExecuted::StreamOffline(_) | NotExecuted::Throttled(_)) => {
                    return self.queue.push_front(queued);
                }
                Err(cause) => self.outcomes.push_back((queued.callback, cause.into())),
            }
        }
    }

    /// Times out what the library should have, and has not.
    pub fn give_up_on_overdue(&mut self, now: Instant) {
        while let Some(oldest) = self.overdue.first_entry().filter(|oldest| now >= oldest.get().deadline) {
            self.outcomes.push_back((oldest.remove().callback, MaybeExecuted::Timeout.into()));
        }
        while let Some(oldest) = self.pending.first_entry().filter(|oldest| now >= oldest.get().deadline) {
            let (user_id, request) = oldest.remove_entry();
            self.overdue.insert(user_id, PendingRequest { deadline: now + GRACE, ..request });
        }
    }

    /// `None` for a request that has had its outcome. Only 32 bits of a `user_id` are sure to come back.
    pub fn take(&mut self, user_id: usize) -> Option<Callback<S>> {
        let user_id = user_id as u32;
        self.pending.remove(&user_id).or_else(|| self.overdue.remove(&user_id)).map(|request| request.callback)
    }

    /// The failure that a reply stands for, whose penalty starts now.
    pub fn failure_in(&mut self, reply: &Data<'_>) -> Option<Failure> {
        let failure = common_failure(&self.layout, reply)?;
        if let Failure::NotExecuted(NotExecuted::FloodControl { penalty, .. }) = failure {
            self.limiter.penalise(self.clock.after(penalty));
        }
        Some(failure)
    }
}
