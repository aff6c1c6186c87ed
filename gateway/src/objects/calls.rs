//! What stands behind a program's handles. Each method is one call of the library: it checks the
//! rules, takes the lock, and changes the object.

use std::ffi::c_char;
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemetool_client::internal::FreeRunEnd;
use schemetool_model::Scheme;
use schemetool_runtime::cgate::{SchemeDesc, code};

use super::connection::Connection;
use super::environment::Environment;
use super::{delivery, free_run};
use crate::abi::callback::Callback;
use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::abi::states::{CloseCause, ObjectState};
use crate::error::{Result, require_state};
use crate::exchange::Context;
use crate::services::kind::Post;
use crate::strict::rules::{self, Strictness};
use crate::strict::threads::{ActiveThread, CallContext, CallGuard};
use crate::{listeners, services, url};

#[derive(Clone)]
pub struct ConnectionRef {
    environment: Arc<Environment>,
    handle: Handle,
    /// A connection and its listeners count as one object.
    active_thread: Arc<ActiveThread>,
}

pub struct ListenerRef {
    connection: ConnectionRef,
    handle: Handle,
}

pub struct PublisherRef {
    connection: ConnectionRef,
    handle: Handle,
    active_thread: ActiveThread,
}

/// Starts a call on an object.
fn enter<'a>(object: &'a ActiveThread, strictness: Strictness, function: &str) -> Result<CallGuard<'a>> {
    let guard = object.enter();
    strictness.forbid_if(guard.is_none(), function, rules::ONE_THREAD)?;
    Ok(guard.unwrap_or_default())
}

impl ConnectionRef {
    pub fn create(environment: &Arc<Environment>, url: &str) -> Result<Handle> {
        let url = url::parse(url, &Connection::KINDS)?;
        environment.lock_to_change().create(url.settings, |state, handle, _| {
            state.add_connection(Connection::new(handle, &url, environment.real_time.now()));
            handle.register(Self { environment: Arc::clone(environment), handle, active_thread: Arc::default() });
            Ok(())
        })
    }

    fn strictness(&self) -> Strictness {
        self.environment.strictness
    }

    fn enter(&self, function: &str) -> Result<CallGuard<'_>> {
        enter(&self.active_thread, self.strictness(), function)
    }

    /// Starts a call on one of its listeners.
    fn enter_listener(&self, function: &str) -> Result<CallGuard<'_>> {
        let is_elsewhere = self.read(|connection| Ok(connection.owner.is_elsewhere()))?;
        self.strictness().forbid_if(is_elsewhere, function, rules::LISTENERS_THREAD)?;
        self.enter(function)
    }

    fn read<T>(&self, body: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        body(self.environment.lock().find(self.handle)?)
    }

    fn change<T>(&self, body: impl FnOnce(&mut Connection, &mut Context<'_>) -> Result<T>) -> Result<T> {
        let mut state = self.environment.lock_to_change();
        let (connection, mut context) = state.connection(self.handle, self.environment.real_time.now())?;
        body(connection, &mut context)
    }

    /// Ends a call that closed something. Inside a callback, the last messages wait until it has returned.
    fn finish_closing(&self) {
        if CallContext::current() == CallContext::Program {
            delivery::deliver_close_messages(&self.environment, self.handle);
        }
    }

    pub fn add_listener(&self, url: &str, callback: Callback) -> Result<Handle> {
        let _call = self.enter_listener("cg_lsn_new")?;
        let url = url::parse(url, &listeners::KINDS)?;
        self.environment.lock_to_change().create(url.settings, |state, handle, _| {
            let (connection, context) = state.connection(self.handle, self.environment.real_time.now())?;
            connection.add_listener(handle, &url, callback, &context)?;
            handle.register(ListenerRef { connection: self.clone(), handle });
            Ok(())
        })
    }

    pub fn add_publisher(&self, url: &str) -> Result<Handle> {
        let url = url::parse(url, &services::KINDS)?;
        self.environment.lock().create(url.settings, |state, handle, name| {
            let (connection, mut context) = state.connection(self.handle, self.environment.real_time.now())?;
            connection.add_publisher(handle, name, &url, &mut context)?;
            handle.register(PublisherRef { connection: self.clone(), handle, active_thread: ActiveThread::default() });
            Ok(())
        })
    }

    pub fn state(&self) -> Result<ObjectState> {
        self.change(|connection, context| {
            connection.close_if_neglected(context);
            Ok(connection.state)
        })
    }

    pub fn open(&self) -> Result {
        let _call = self.enter("cg_conn_open")?;
        self.change(Connection::open)
    }

    pub fn process(&self, timeout: Duration) -> Result {
        let _call = self.enter("cg_conn_process")?;
        self.strictness().forbid_in_callback("cg_conn_process")?;
        let outcome = delivery::process(&self.environment, self.handle, timeout);
        if let Err(code::INTERNAL | code::INCORRECT_STATE) = outcome {
            self.finish_closing();
        }
        outcome
    }

    /// As `process` does, for many moments of virtual time.
    pub fn run_free(&self, deadline: Instant, wants_turn: &dyn Fn() -> bool) -> Result<FreeRunEnd> {
        let _call = self.enter("cg_conn_process")?;
        free_run::run(&self.environment, self.handle, deadline, wants_turn).inspect_err(|_| self.finish_closing())
    }

    pub fn close(&self) -> Result {
        let _call = self.enter("cg_conn_close")?;
        self.change(|connection, context| {
            require_state(connection.state != ObjectState::Closed)?;
            context.strictness.forbid_before_open("cg_conn_close")?;
            connection.close(CloseCause::User, context);
            Ok(())
        })?;
        self.finish_closing();
        Ok(())
    }

    pub fn destroy(&self) -> Result {
        let _call = self.enter("cg_conn_destroy")?;
        self.strictness().forbid_in_callback("cg_conn_destroy")?;
        self.change(|connection, context| {
            context.strictness.forbid_if(connection.has_children(), "cg_conn_destroy", rules::CHILDREN_FIRST)?;
            connection.close(CloseCause::User, context);
            Ok(())
        })?;
        self.finish_closing();
        self.environment.lock_to_change().remove(self.handle);
        Ok(())
    }
}

impl ListenerRef {
    pub fn state(&self) -> Result<ObjectState> {
        self.connection.read(|connection| Ok(connection.listener(self.handle)?.state()))
    }

    pub fn fault(&self) -> Result<Option<*const c_char>> {
        if self.connection.environment.lock().exchange.hides_causes() {
            return Ok(None);
        }
        self.connection
            .read(|connection| Ok(connection.listener(self.handle)?.fault.as_deref().map(|text| text.as_ptr())))
    }

    pub fn scheme(&self) -> Result<*const SchemeDesc> {
        let _call = self.connection.enter_listener("cg_lsn_getscheme")?;
        self.connection.read(|connection| {
            let listener = connection.listener(self.handle)?;
            require_state(listener.state() == ObjectState::Active)?;
            listener.descriptors.as_deref().map(Descriptors::root).ok_or(code::INCORRECT_STATE)
        })
    }

    pub fn open(&self, settings: &str) -> Result {
        let _call = self.connection.enter_listener("cg_lsn_open")?;
        self.connection.change(|connection, context| connection.open_listener(self.handle, settings, context))
    }

    pub fn close(&self) -> Result {
        let _call = self.connection.enter_listener("cg_lsn_close")?;
        self.connection.change(|connection, context| {
            require_state(connection.listener(self.handle)?.state() != ObjectState::Closed)?;
            context.strictness.forbid_before_open("cg_lsn_close")?;
            connection.close_listener(self.handle, CloseCause::User, context)
        })?;
        self.connection.finish_closing();
        Ok(())
    }

    pub fn destroy(&self) -> Result {
        let _call = self.connection.enter_listener("cg_lsn_destroy")?;
        self.connection.strictness().forbid_in_callback("cg_lsn_destroy")?;
        self.connection
            .change(|connection, context| connection.close_listener(self.handle, CloseCause::Destroyed, context))?;
        self.connection.finish_closing();
        let mut state = self.connection.environment.lock_to_change();
        if let Ok(connection) = state.find(self.connection.handle) {
            connection.remove_listener(self.handle);
        }
        state.remove(self.handle);
        Ok(())
    }
}

impl PublisherRef {
    fn enter(&self, function: &str) -> Result<CallGuard<'_>> {
        enter(&self.active_thread, self.connection.strictness(), function)
    }

    pub fn state(&self) -> Result<ObjectState> {
        self.connection.read(|connection| Ok(connection.publisher(self.handle)?.state))
    }

    pub fn fault(&self) -> Result<Option<*const c_char>> {
        if self.connection.environment.lock().exchange.hides_causes() {
            return Ok(None);
        }
        self.connection
            .read(|connection| Ok(connection.publisher(self.handle)?.fault.as_deref().map(|text| text.as_ptr())))
    }

    /// Lends the scheme of an active publisher.
    pub fn with_scheme<T>(
        &self,
        function: &str,
        body: impl FnOnce(&Scheme, &Arc<Descriptors>) -> Result<T>,
    ) -> Result<T> {
        let _call = self.enter(function)?;
        self.connection.read(|connection| {
            let (scheme, descriptors) = connection.publisher(self.handle)?.scheme()?;
            body(scheme, descriptors)
        })
    }

    pub fn open(&self) -> Result {
        let _call = self.enter("cg_pub_open")?;
        self.connection.change(|connection, context| {
            require_state(connection.is_active())?;
            connection.publisher(self.handle)?.open(context)
        })
    }

    pub fn post(&self, post: &Post<'_>) -> Result {
        let _call = self.enter("cg_pub_post")?;
        self.connection.change(|connection, context| connection.publisher(self.handle)?.post(post, context))
    }

    pub fn close(&self) -> Result {
        let _call = self.enter("cg_pub_close")?;
        self.connection.change(|connection, context| {
            let publisher = connection.publisher(self.handle)?;
            require_state(publisher.state != ObjectState::Closed)?;
            context.strictness.forbid_in_callback("cg_pub_close")?;
            publisher.close(CloseCause::User);
            Ok(())
        })
    }

    pub fn destroy(&self) -> Result {
        let _call = self.enter("cg_pub_destroy")?;
        self.connection.strictness().forbid_in_callback("cg_pub_destroy")?;
        let mut state = self.connection.environment.lock_to_change();
        state.find(self.connection.handle)?.remove_publisher(self.handle);
        state.remove(self.handle);
        Ok(())
    }
}
