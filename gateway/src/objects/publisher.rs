//! A publisher's states, whichever service it posts to.

use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex};

use schemetool_model::{Scheme, Table};
use schemetool_runtime::cgate::{SchemeDesc, state};

use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::error::{Result, lock, require_state};
use crate::exchange::reply_queue::PublisherState;
use crate::objects::link::Link;
use crate::services::{Post, Service};
use crate::strict::threads::{ActiveThread, CallGuard};

pub struct Publisher {
    handle: Handle,
    name: String,
    link: Arc<Link>,
    pub scheme: Scheme,
    pub descriptors: Arc<Descriptors>,
    active_thread: ActiveThread,
    inner: Mutex<Inner>,
}

struct Inner {
    state: u32,
    service: Box<dyn Service>,
    /// What is wrong with the table of replies, since the last opening.
    fault: Option<CString>,
}

impl Inner {
    fn tell_listener(&self, publisher_state: PublisherState) {
        self.service.queue().iter().for_each(|queue| queue.set_publisher_state(publisher_state));
    }
}

impl Publisher {
    pub fn new(handle: Handle, name: &str, link: Arc<Link>, service: Box<dyn Service>) -> Self {
        lock(&link.reply_queues).extend(service.queue().map(|queue| (name.into(), Arc::clone(queue))));
        Self {
            handle,
            name: name.into(),
            link,
            scheme: service.scheme().clone(),
            descriptors: Arc::new(Descriptors::new(service.scheme())),
            active_thread: ActiveThread::default(),
            inner: Mutex::new(Inner { state: state::CLOSED, service, fault: None }),
        }
    }

    /// Starts a call on it.
    pub fn enter(&self, function: &str) -> Result<CallGuard<'_>> {
        self.link.environment.enter(&self.active_thread, function)
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn fault(&self) -> Option<*const c_char> {
        lock(&self.inner).fault.as_deref().map(|fault| fault.as_ptr())
    }

    pub fn described(&self) -> Result<*const SchemeDesc> {
        let _call = self.enter("cg_pub_getscheme")?;
        require_state(self.state() == state::ACTIVE).map(|()| self.descriptors.root)
    }

    pub fn open(&self) -> Result {
        let _call = self.enter("cg_pub_open")?;
        let mut inner = lock(&self.inner);
        require_state(inner.state == state::CLOSED && self.link.is_active())?;
        inner.fault = inner.service.open(&self.link).err().map(|fault| self.link.environment.report(&fault));
        inner.state = if inner.fault.is_none() { state::ACTIVE } else { state::ERROR };
        inner.tell_listener(PublisherState::Open);
        Ok(())
    }

    /// Ends in ERROR only if it was open.
    pub fn shut(&self, end_state: u32) {
        let mut inner = lock(&self.inner);
        if inner.state != state::CLOSED {
            inner.state = end_state;
            inner.tell_listener(PublisherState::Closed);
            self.link.note_change();
        }
    }

    pub fn close(&self) -> Result {
        let _call = self.enter("cg_pub_close")?;
        require_state(self.state() != state::CLOSED)?;
        self.link.environment.forbid_in_callback("cg_pub_close").map(|()| self.shut(state::CLOSED))
    }

    pub fn destroy(&self) -> Result {
        let _call = self.enter("cg_pub_destroy")?;
        self.link.environment.forbid_in_callback("cg_pub_destroy")?;
        self.shut(state::CLOSED);
        lock(&self.inner).tell_listener(PublisherState::Destroyed);
        lock(&self.link.reply_queues).remove(&self.name);
        self.link.note_change();
        self.link.environment.forget(self.handle);
        Ok(())
    }

    /// A record with the scheme's defaults.
    pub fn new_record(table: &Table) -> Vec<u8> {
        let mut data = vec![0; table.size()];
        for (field, bytes) in table.fields().map(|field| (field, field.initial_bytes())) {
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
        }
        data
    }

    pub fn post(&self, post: &Post<'_>) -> Result {
        let _call = self.enter("cg_pub_post")?;
        let mut inner = lock(&self.inner);
        require_state(inner.state == state::ACTIVE)?;
        inner.service.post(&self.link, post).map(|()| self.link.note_change())
    }
}
