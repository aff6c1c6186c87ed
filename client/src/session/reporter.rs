//! Tells of a listener's or publisher's failures.

use std::rc::Rc;

use crate::error::{Error, ErrorKind};
use crate::event::{LASTING_FAILURES, LinkEvent, ListenerId, SEE_THE_LOG, SessionEvent};
use crate::ffi::{Inbox, RawObject};

pub(super) struct Reporter {
    pub id: ListenerId,
    /// `stream` or `publisher`.
    pub noun: &'static str,
    pub address: String,
    pub inbox: Rc<Inbox>,
}

impl Reporter {
    fn stop(&self, error: Error) {
        self.inbox
            .deliver(SessionEvent::Stopped(self.id, error.at(format_args!("{} {}", self.noun, self.address)).into()));
    }

    pub fn not_made(&self, cause: String, help: &str) {
        self.stop(Error::new(ErrorKind::Settings, cause).with_help(help));
    }

    pub fn down(&self, cause: &str) {
        self.inbox.deliver(SessionEvent::Down(self.id, cause.into()));
    }

    /// It has failed by itself, so many times in a row.
    pub fn failed(&self, object: &RawObject, cause: String, failures: u32) {
        self.down(&cause);
        if let Some(fault) = object.fault() {
            return self.stop(Error::new(ErrorKind::Stream, fault));
        }
        self.inbox.deliver(SessionEvent::Failed(self.id));
        let cause = if failures < LASTING_FAILURES { cause } else { format!("{cause}; {SEE_THE_LOG}") };
        self.inbox.deliver(SessionEvent::Link(LinkEvent::Unavailable { address: self.address.clone(), cause }));
    }
}
