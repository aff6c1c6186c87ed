//! A publisher's commands, from their posting to their outcome. It runs no handler itself.

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::{Data, key};
use schemetool_runtime::cgate::code;
use schemetool_runtime::{Layout, LayoutError, Message};

use super::failure::{Failure, MaybeExecuted, NotExecuted};
use super::rate_limit::Pace;
use super::reply::common_failure;
use crate::clock;
use crate::error::HandlerResult;
use crate::ffi::{Outgoing, PostFailure};
use crate::session::Outlet;

/// How long after its timeout the library gets to report one, counted from when we first look.
const GRACE: Duration = Duration::from_secs(1);

/// Gets a reply's id and bytes.
pub type Callback<S> = Box<dyn FnOnce(&mut S, Result<(u32, &[u8]), Failure>) -> HandlerResult>;

/// A type of command.
#[derive(Clone, Copy)]
pub struct Kind {
    id: TypeId,
    locate: fn(&Layout) -> Result<usize, LayoutError>,
}

impl Kind {
    pub fn of<M: Message>() -> Self {
        Self { id: TypeId::of::<M>(), locate: Layout::locate::<M> }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It has not been up yet.
    Starting,
    Up,
    Down,
    Closed,
}

struct Pending<S> {
    deadline: Instant,
    is_in_grace: bool,
    callback: Callback<S>,
}

struct Queued<S> {
    kind: Kind,
    data: Vec<u8>,
    expires: Instant,
    callback: Callback<S>,
}

/// A command that has left, or may have.
pub struct Ticket {
    user_id: u32,
    doubt: Option<Failure>,
}

pub struct Desk<S> {
    pub outlet: Outlet,
    pub stage: Stage,
    pub timeout: Duration,
    pub pace: Pace,
    /// Its capacity, and how long a command may wait in it.
    pub queueing: Option<(usize, Duration)>,
    layout: Layout,
    /// Each kind that is as the layout has it, with its index and its size.
    verified: Vec<(TypeId, usize, usize)>,
    last_user_id: u32,
    pending: BTreeMap<u32, Pending<S>>,
    queue: VecDeque<Queued<S>>,
    /// Outcomes that their callbacks have yet to get.
    pub settled: VecDeque<(Callback<S>, Failure)>,
}

impl<S> Desk<S> {
    pub fn new() -> Self {
        Self {
            outlet: Outlet::default(),
            stage: Stage::Starting,
            timeout: Duration::from_secs(5),
            pace: Pace::default(),
            queueing: None,
            layout: Layout::default(),
            verified: Vec::new(),
            last_user_id: 0,
            pending: BTreeMap::new(),
            queue: VecDeque::new(),
            settled: VecDeque::new(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.queue.is_empty() && self.settled.is_empty()
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn come_up(&mut self) -> Result<(), String> {
        let Some(layout) = self.outlet.borrow().as_ref().map(|publisher| publisher.layout()) else { return Ok(()) };
        self.layout = layout?;
        self.verified.clear();
        self.stage = Stage::Up;
        Ok(())
    }

    /// No reply will come to what was sent.
    pub fn go_down(&mut self) {
        if self.stage == Stage::Up {
            self.stage = Stage::Down;
        }
        let cut_off = std::mem::take(&mut self.pending).into_values();
        self.settled.extend(cut_off.map(|pending| (pending.callback, MaybeExecuted::LinkLost.into())));
    }

    pub fn close(&mut self) {
        self.go_down();
        self.stage = Stage::Closed;
        self.settled.extend(self.queue.drain(..).map(|queued| (queued.callback, NotExecuted::Closed.into())));
    }

    #[inline]
    fn place_of(&mut self, kind: Kind) -> Result<(usize, usize), NotExecuted> {
        if let Some(&(_, index, size)) = self.verified.iter().find(|(id, ..)| *id == kind.id) {
            return Ok((index, size));
        }
        let index = (kind.locate)(&self.layout).map_err(|difference| NotExecuted::Invalid(difference.to_string()))?;
        let size = self.layout.tables[index].fields.last().map_or(0, |last| last.offset + last.size);
        self.verified.push((kind.id, index, size));
        Ok((index, size))
    }

    /// The one place where a command leaves. A heartbeat `is_exempt` from our own limit.
    #[inline]
    pub fn transmit(&mut self, kind: Kind, data: &[u8], user_id: Option<u32>, is_exempt: bool) -> Result<(), Failure> {
        match (self.stage, if is_exempt { self.pace.penalty() } else { self.pace.hold() }) {
            (Stage::Closed, _) => return Err(NotExecuted::Closed.into()),
            (Stage::Starting | Stage::Down, _) => return Err(NotExecuted::LinkDown.into()),
            (Stage::Up, Some(left)) => return Err(NotExecuted::Throttled(left).into()),
            (Stage::Up, None) => {}
        }
        let (index, needed) = self.place_of(kind)?;
        let outgoing = Outgoing { key_kind: key::INDEX, key: index as u64, data, needed, user_id };
        let posted = self.outlet.borrow().as_ref().ok_or(NotExecuted::LinkDown)?.post(&outgoing);
        if !matches!(posted, Err(PostFailure::NotSent(_))) {
            self.pace.count(Instant::now());
        }
        posted.map_err(|failure| match failure {
            PostFailure::NotSent(failure) if failure.code == code::INCORRECT_STATE => NotExecuted::LinkDown.into(),
            PostFailure::NotSent(failure) => NotExecuted::Invalid(failure.description).into(),
            PostFailure::Unknown(failure) => MaybeExecuted::Library(failure.description).into(),
        })
    }

    #[inline]
    fn request(&mut self, kind: Kind, data: &[u8]) -> Result<Ticket, NotExecuted> {
        let mut user_id = self.last_user_id.wrapping_add(1);
        while user_id == 0 || self.pending.contains_key(&user_id) {
            user_id = user_id.wrapping_add(1);
        }
        self.last_user_id = user_id;
        match self.transmit(kind, data, Some(user_id), false) {
            Err(Failure::NotExecuted(cause)) => Err(cause),
            sent => Ok(Ticket { user_id, doubt: sent.err() }),
        }
    }

    /// Sends a request now. `None` if it is to be queued instead.
    #[inline]
    pub fn post(&mut self, kind: Kind, data: &[u8]) -> Result<Option<Ticket>, NotExecuted> {
        let Some((capacity, _)) = self.queueing else { return self.request(kind, data).map(Some) };
        match self.queue.is_empty().then(|| self.request(kind, data)) {
            None | Some(Err(NotExecuted::LinkDown | NotExecuted::Throttled(_))) => {
                if self.queue.len() < capacity {
                    Ok(None)
                } else {
                    Err(NotExecuted::QueueFull)
                }
            }
            Some(sent) => sent.map(Some),
        }
    }

    pub fn expect(&mut self, ticket: Ticket, callback: Callback<S>) {
        if let Some(failure) = ticket.doubt {
            return self.settled.push_back((callback, failure));
        }
        let deadline = clock::after(Instant::now(), self.timeout);
        self.pending.insert(ticket.user_id, Pending { deadline, is_in_grace: false, callback });
    }

    pub fn enqueue(&mut self, kind: Kind, data: &[u8], callback: Callback<S>) {
        let expires = clock::after(Instant::now(), self.queueing.map_or(Duration::ZERO, |(_, expiry)| expiry));
        self.queue.push_back(Queued { kind, data: data.into(), expires, callback });
    }

    /// Sends what the queue may, in order.
    pub fn flush(&mut self) {
        while let Some(queued) = self.queue.pop_front() {
            let is_late = Instant::now() >= queued.expires;
            match if is_late { Err(NotExecuted::Expired) } else { self.request(queued.kind, &queued.data) } {
                Ok(ticket) => self.expect(ticket, queued.callback),
                Err(NotExecuted::LinkDown | NotExecuted::Throttled(_)) => return self.queue.push_front(queued),
                Err(cause) => self.settled.push_back((queued.callback, cause.into())),
            }
        }
    }

    /// Times out what the library should have, and has not.
    pub fn give_up_on_overdue(&mut self, now: Instant) {
        while let Some(oldest) = self.pending.first_entry().filter(|oldest| now >= oldest.get().deadline) {
            if oldest.get().is_in_grace {
                self.settled.push_back((oldest.remove().callback, MaybeExecuted::Timeout.into()));
                continue;
            }
            for overdue in
                self.pending.values_mut().take_while(|pending| now >= pending.deadline && !pending.is_in_grace)
            {
                overdue.is_in_grace = true;
                overdue.deadline = now + GRACE;
            }
        }
    }

    /// `None` for a request that has had its outcome. Only 32 bits of a `user_id` are sure to come back.
    pub fn take(&mut self, user_id: usize) -> Option<Callback<S>> {
        self.pending.remove(&(user_id as u32)).map(|pending| pending.callback)
    }

    /// The failure that a reply stands for, whose penalty starts now.
    pub fn failure_in(&mut self, reply: &Data<'_>) -> Option<Failure> {
        common_failure(&self.layout, reply).inspect(|failure| {
            if let Failure::NotExecuted(NotExecuted::FloodControl { penalty, .. }) = failure {
                self.pace.penalise(*penalty);
            }
        })
    }
}
