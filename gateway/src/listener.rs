//! A listener's states, whichever kind it is.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::cgate::{SchemeDesc, code, reason, state};
use schemetool_runtime::stream::Event;

use crate::callback::Callback;
use crate::descriptors::Descriptors;
use crate::link::Link;
use crate::log;
use crate::outcome::{Result, lock, require_state};
use crate::registry::Handle;
use crate::source::{Buffers, Farewell, Opening, Source, Step};

/// The most messages that one listener gets in one `cg_conn_process`, so that the others, and the
/// program's own loop, get their turn.
const BATCH: usize = 256;

#[derive(Default)]
struct Inner {
    state: u32,
    opening: Option<Box<dyn Opening>>,
    /// Kept past a close, in case the program still looks at them.
    descriptors: Option<Arc<Descriptors>>,
}

pub struct Listener {
    pub handle: Handle,
    link: Arc<Link>,
    source: Box<dyn Source>,
    callback: Callback,
    inner: Mutex<Inner>,
}

/// What came of a listener's turn.
pub enum Turn {
    Delivered,
    /// Nothing is due before this, or ever.
    Idle(Option<Instant>),
    /// The connection is to break.
    Break,
}

impl Listener {
    pub fn new(handle: Handle, link: Arc<Link>, source: Box<dyn Source>, callback: Callback) -> Self {
        Self { handle, link, source, callback, inner: Mutex::default() }
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn scheme(&self) -> Result<*const SchemeDesc> {
        let inner = lock(&self.inner);
        let descriptors = inner.descriptors.as_ref().filter(|_| inner.state == state::ACTIVE);
        descriptors.map(|descriptors| descriptors.root).ok_or(code::INCORRECT_STATE)
    }

    pub fn open(&self, settings: &str) -> Result {
        let mut inner = lock(&self.inner);
        require_state(inner.state == state::CLOSED && self.link.is_active())?;
        inner.opening = self.source.open(&self.link, Settings(settings))?.inspect_err(|fault| log::own(&fault.0)).ok();
        inner.descriptors = inner.opening.as_ref().map(|opening| Arc::clone(opening.descriptors()));
        inner.state = if inner.opening.is_some() { state::OPENING } else { state::ERROR };
        Ok(())
    }

    #[inline]
    fn step<'b>(&self, buffers: &'b mut Buffers, held: &mut Option<Arc<Descriptors>>) -> Step<'b> {
        let inner = &mut *lock(&self.inner);
        let Some(opening) = &mut inner.opening else { return Step::Wait(None) };
        if held.as_ref().map(Arc::as_ptr) != inner.descriptors.as_ref().map(Arc::as_ptr) {
            held.clone_from(&inner.descriptors);
        }
        let step = opening.step(buffers).inspect_err(|fault| log::own(&fault.0));
        if let Ok(Step::Deliver(Message::Open)) = step {
            inner.state = state::ACTIVE;
        }
        step.unwrap_or(Step::Close(reason::ERROR))
    }

    /// Delivers what is due.
    pub fn pump(&self, buffers: &mut Buffers) -> Turn {
        let mut descriptors = None;
        let mut delivered = 0;
        while delivered < BATCH {
            match self.step(buffers, &mut descriptors) {
                Step::Skip => continue,
                Step::Wait(due) if delivered == 0 => return Turn::Idle(due),
                Step::Wait(_) => break,
                Step::Close(why) => self.shut(why, if why == reason::ERROR { state::ERROR } else { state::CLOSED }),
                Step::Deliver(message) => {
                    let is_row = matches!(message, Message::Stream(Event::Row(_)));
                    if self.callback.call(self.link.handle, self.handle, &message, descriptors.as_deref()) != code::OK {
                        self.shut(reason::ERROR, state::CLOSED);
                    } else if is_row && self.link.environment.is_last_before_drop() {
                        return Turn::Break;
                    }
                }
            }
            delivered += 1;
        }
        Turn::Delivered
    }

    /// One that was active gets its last messages before this returns, and nothing after.
    pub fn shut(&self, why: u32, end_state: u32) {
        let mut inner = lock(&self.inner);
        let was = inner.state;
        inner.state = if was == state::CLOSED { was } else { end_state };
        let farewell = inner.opening.take().map(|mut opening| opening.farewell()).unwrap_or_default();
        drop(inner);
        for part in farewell.iter().chain(&[Farewell::Close(why)]) {
            let message = match part {
                Farewell::State(state) => Message::Stream(Event::State(state)),
                Farewell::Close(why) => Message::Close(*why),
            };
            // The callback may have destroyed the listener, and freed its own data with it.
            if was == state::ACTIVE && self.handle.get::<Self>().is_ok() {
                self.callback.call(self.link.handle, self.handle, &message, None);
            }
        }
    }

    pub fn destroy(&self) {
        self.shut(reason::USER, state::CLOSED);
        self.handle.unregister();
    }
}
