//! A listener's states, whichever kind it is.

use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Settings;
use schemetool_runtime::cgate::{SchemeDesc, code, reason, state};

use crate::abi::callback::{Callback, CloseMessage};
use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::error::{FeedError, OpenError, Result, lock, require_state};
use crate::listeners::kind::{Buffers, ListenerKind, OpenListener, Step};
use crate::log;
use crate::objects::link::Link;
use crate::schedule::clock::Due;
use crate::strict::threads::CallContext;

#[derive(Default)]
struct Inner {
    state: u32,
    opening: Option<Box<dyn OpenListener>>,
    /// Kept past a close, in case the program still looks at them.
    descriptors: Option<Arc<Descriptors>>,
    /// What is wrong with the feed, since the last opening.
    fault: Option<CString>,
}

pub struct Listener {
    handle: Handle,
    link: Arc<Link>,
    source: Box<dyn ListenerKind>,
    callback: Callback,
    inner: Mutex<Inner>,
}

/// What came of a step.
pub enum Played {
    Nothing,
    Message,
    /// The connection is to break.
    Break,
}

impl Listener {
    pub fn new(handle: Handle, link: Arc<Link>, source: Box<dyn ListenerKind>, callback: Callback) -> Self {
        Self { handle, link, source, callback, inner: Mutex::default() }
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn fault(&self) -> Option<*const c_char> {
        lock(&self.inner).fault.as_deref().map(|fault| fault.as_ptr())
    }

    pub fn scheme(&self) -> Result<*const SchemeDesc> {
        let _call = self.link.enter_listener("cg_lsn_getscheme")?;
        let inner = lock(&self.inner);
        let descriptors = inner.descriptors.as_ref().filter(|_| inner.state == state::ACTIVE);
        descriptors.map(|descriptors| descriptors.root).ok_or(code::INCORRECT_STATE)
    }

    pub fn open(&self, settings: &str) -> Result {
        let _call = self.link.enter_listener("cg_lsn_open")?;
        let mut inner = lock(&self.inner);
        require_state(inner.state == state::CLOSED && self.link.is_active())?;
        inner.fault = None;
        match self.source.open(&self.link, Settings(settings)) {
            Ok(opening) => {
                inner.descriptors = Some(Arc::clone(opening.descriptors()));
                inner.opening = Some(opening);
            }
            Err(OpenError::Call(code)) => return Err(code),
            Err(OpenError::Position(cause)) => log::own(&cause),
            Err(OpenError::Feed(fault)) => self.fail(&mut inner, &fault),
        }
        inner.state = if inner.opening.is_some() { state::OPENING } else { state::ERROR };
        self.link.note_change();
        Ok(())
    }

    #[cold]
    fn fail(&self, inner: &mut Inner, fault: &FeedError) {
        inner.fault = Some(self.link.environment.report(fault));
    }

    pub fn due(&self) -> Due {
        self.next_due(&mut lock(&self.inner))
    }

    #[inline]
    fn next_due(&self, inner: &mut Inner) -> Due {
        let mut due = match &mut inner.opening {
            None => Due::Never,
            Some(_) if inner.fault.is_some() => Due::Now,
            Some(opening) => opening.due().inspect_err(|fault| self.fail(inner, fault)).unwrap_or(Due::Now),
        };
        if self.link.clock.place(&mut due) {
            self.link.note_change();
        }
        due
    }

    /// Takes the step that is due, and says when the next is. `held` keeps the names of a message alive.
    #[inline]
    pub fn play(&self, buffers: &mut Buffers, held: &mut Option<Arc<Descriptors>>, next: &mut Due) -> Played {
        let mut guard = lock(&self.inner);
        let inner = &mut *guard;
        if held.is_none() {
            held.clone_from(&inner.descriptors);
        }
        let step = match &mut inner.opening {
            None => Step::Skip,
            Some(_) if inner.fault.is_some() => Step::Close(reason::ERROR),
            Some(opening) => opening.step(buffers).inspect_err(|fault| self.fail(inner, fault)).unwrap_or(Step::Skip),
        };
        if let (Step::Other, Some(Message::Open)) = (step, &buffers.other) {
            inner.state = state::ACTIVE;
        }
        let is_open = inner.state == state::ACTIVE;
        *next = self.next_due(inner);
        drop(guard);
        match (step, &buffers.message(step)) {
            (_, Some(message)) => {
                let call = || self.callback.call(self.link.handle, self.handle, message, held.as_deref());
                if (if is_open { call() } else { CallContext::BeforeOpen.run(call) }) != code::OK {
                    self.shut(reason::USER, state::CLOSED);
                } else if matches!(step, Step::Row) && self.link.environment.is_last_before_drop() {
                    return Played::Break;
                }
            }
            (Step::Close(why), _) => self.shut(why, if why == reason::ERROR { state::ERROR } else { state::CLOSED }),
            (Step::Break, _) => return Played::Break,
            _ => return Played::Nothing,
        }
        Played::Message
    }

    /// One that was active leaves its last messages with the link.
    pub fn shut(&self, why: u32, end_state: u32) {
        let mut inner = lock(&self.inner);
        let close_messages = inner.opening.take().map(|mut opening| opening.close_message()).unwrap_or_default();
        if inner.state == state::ACTIVE {
            self.link.add_close_messages(
                self.handle,
                self.callback,
                close_messages.into_iter().chain([CloseMessage::Close(why)]),
            );
        }
        if inner.state != state::CLOSED {
            inner.state = end_state;
        }
        self.link.note_change();
    }

    pub fn close(&self) -> Result {
        let _call = self.link.enter_listener("cg_lsn_close")?;
        require_state(self.state() != state::CLOSED)?;
        self.link.environment.forbid_before_open("cg_lsn_close")?;
        self.shut(reason::USER, state::CLOSED);
        self.link.finish_closing();
        Ok(())
    }

    pub fn destroy(&self) -> Result {
        let _call = self.link.enter_listener("cg_lsn_destroy")?;
        self.link.environment.forbid_in_callback("cg_lsn_destroy")?;
        self.shut(reason::DONE, state::CLOSED);
        self.link.finish_closing();
        self.link.environment.forget(self.handle);
        Ok(())
    }
}
