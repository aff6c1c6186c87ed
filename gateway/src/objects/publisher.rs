//! A publisher's states, whichever service it posts to.

use std::ffi::CString;
use std::sync::Arc;

use schemetool_model::Scheme;

use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::abi::states::{CloseCause, ObjectState};
use crate::error::{Result, require_state};
use crate::exchange::Context;
use crate::exchange::reply_queue::PublisherState;
use crate::services::kind::{Post, Service};

pub struct Publisher {
    pub handle: Handle,
    pub name: String,
    pub state: ObjectState,
    /// What is wrong with the table of replies, since the last opening.
    pub fault: Option<CString>,
    descriptors: Arc<Descriptors>,
    service: Box<dyn Service>,
}

impl Publisher {
    pub fn new(handle: Handle, name: &str, service: Box<dyn Service>) -> Self {
        let descriptors = Arc::new(Descriptors::new(service.scheme()));
        Self { handle, name: name.into(), state: ObjectState::Closed, fault: None, descriptors, service }
    }

    fn tell_listener(&self, state: PublisherState) {
        if let Some(queue) = self.service.reply_queue() {
            queue.set_publisher_state(state);
        }
    }

    /// The messages that it takes, while it is active.
    pub fn scheme(&self) -> Result<(&Scheme, &Arc<Descriptors>)> {
        require_state(self.state == ObjectState::Active)?;
        Ok((self.service.scheme(), &self.descriptors))
    }

    pub fn open(&mut self, context: &mut Context<'_>) -> Result {
        require_state(self.state == ObjectState::Closed)?;
        self.fault = self.service.open(context).err().map(|fault| context.exchange.report(&fault));
        self.state = if self.fault.is_none() { ObjectState::Active } else { ObjectState::Error };
        self.tell_listener(PublisherState::Open);
        Ok(())
    }

    /// Ends in ERROR only if it was open.
    pub fn close(&mut self, cause: CloseCause) {
        if self.state != ObjectState::Closed {
            self.state = cause.end_state();
            self.tell_listener(PublisherState::Closed);
        }
    }

    pub fn destroy(self) {
        self.tell_listener(PublisherState::Destroyed);
    }

    pub fn post(&mut self, post: &Post<'_>, context: &mut Context<'_>) -> Result {
        require_state(self.state == ObjectState::Active)?;
        self.service.post(post, context)
    }
}
