//! A listener's states, whichever kind it is.

use std::ffi::CString;
use std::sync::Arc;

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Settings;

use crate::abi::callback::{Callback, CloseMessage};
use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::abi::states::{CloseCause, ObjectState};
use crate::error::{OpenError, Result, require_state};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::listeners::kind::{Buffers, ListenerKind, OpenListener, Step};
use crate::log;
use crate::schedule::Due;

enum ListenerState {
    Closed,
    Error,
    /// The program has not had OPEN yet.
    Opening(Box<dyn OpenListener>),
    Active(Box<dyn OpenListener>),
}

pub struct Listener {
    pub handle: Handle,
    pub kind: Box<dyn ListenerKind>,
    pub callback: Callback,
    state: ListenerState,
    /// Kept past a close, in case the program still looks at them.
    pub descriptors: Option<Arc<Descriptors>>,
    /// What is wrong with the feed, since the last opening. If it is open, its next step closes it.
    pub fault: Option<CString>,
}

impl Listener {
    pub fn new(handle: Handle, kind: Box<dyn ListenerKind>, callback: Callback) -> Self {
        Self { handle, kind, callback, state: ListenerState::Closed, descriptors: None, fault: None }
    }

    #[inline]
    pub fn state(&self) -> ObjectState {
        match self.state {
            ListenerState::Closed => ObjectState::Closed,
            ListenerState::Error => ObjectState::Error,
            ListenerState::Opening(_) => ObjectState::Opening,
            ListenerState::Active(_) => ObjectState::Active,
        }
    }

    pub fn open(&mut self, settings: &str, queues: &ReplyQueues, context: &mut Context<'_>) -> Result {
        require_state(self.state() == ObjectState::Closed)?;
        self.fault = None;
        self.state = match self.kind.open(Settings(settings), queues, context) {
            Ok(open) => {
                self.descriptors = Some(Arc::clone(open.descriptors()));
                ListenerState::Opening(open)
            }
            Err(OpenError::Call(code)) => return Err(code),
            Err(OpenError::Position(cause)) => {
                log::own(&cause);
                ListenerState::Error
            }
            Err(OpenError::Feed(fault)) => {
                self.fault = Some(context.exchange.report(&fault));
                ListenerState::Error
            }
        };
        Ok(())
    }

    #[inline]
    pub fn due(&mut self, context: &mut Context<'_>) -> Due {
        let (ListenerState::Opening(open) | ListenerState::Active(open)) = &mut self.state else { return Due::Never };
        if self.fault.is_some() {
            return Due::Now;
        }
        let due = open.due(context).unwrap_or_else(|fault| {
            self.fault = Some(context.exchange.report(&fault));
            Due::Now
        });
        context.clock.observe(&due);
        due
    }

    /// Takes the step that is due.
    #[inline]
    pub fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Step {
        let (ListenerState::Opening(open) | ListenerState::Active(open)) = &mut self.state else { return Step::Skip };
        if self.fault.is_some() {
            return Step::Close(CloseCause::Failure);
        }
        let step = open.step(buffers, context).unwrap_or_else(|fault| {
            self.fault = Some(context.exchange.report(&fault));
            Step::Skip
        });
        if let (Step::Other, Some(Message::Open)) = (step, &buffers.other) {
            self.state = match std::mem::replace(&mut self.state, ListenerState::Closed) {
                ListenerState::Opening(open) => ListenerState::Active(open),
                other => other,
            };
        }
        step
    }

    pub fn is_simulated(&self) -> bool {
        matches!(&self.state, ListenerState::Active(open) if open.is_simulated())
    }

    pub fn describe_wait(&self) -> Option<String> {
        let (ListenerState::Opening(open) | ListenerState::Active(open)) = &self.state else { return None };
        open.describe_wait()
    }

    pub fn is_played_out(&mut self, context: &mut Context<'_>) -> bool {
        self.state() == ObjectState::Active && self.due(context) == Due::Never
    }

    /// Gives the last messages of one that was active.
    pub fn close(&mut self, cause: CloseCause, context: &mut Context<'_>) -> Vec<(Handle, Callback, CloseMessage)> {
        let is_failure = cause.end_state() == ObjectState::Error && self.state() != ObjectState::Closed;
        let end_state = if is_failure { ListenerState::Error } else { ListenerState::Closed };
        match std::mem::replace(&mut self.state, end_state) {
            ListenerState::Closed | ListenerState::Error => Vec::new(),
            ListenerState::Opening(mut open) => {
                open.close(context);
                Vec::new()
            }
            ListenerState::Active(mut open) => {
                let messages = open.close(context).into_iter().chain([CloseMessage::Close(cause)]);
                messages.map(|message| (self.handle, self.callback, message)).collect()
            }
        }
    }
}
