//! What connections, listeners and publishers have in common; and connections.

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::Handle;
use schemetool_runtime::cgate::{code, state};

use super::deferred_drop::calling_back;
use super::environment::{CallError, Environment, c_string};
use super::library::{FeedProgress, FreeRunEnd};

/// The functions of one kind of object.
pub(super) struct Calls {
    pub open_name: &'static str,
    pub open: unsafe extern "C-unwind" fn(Handle, *const c_char) -> u32,
    pub getstate: unsafe extern "C-unwind" fn(Handle, *mut u32) -> u32,
    pub close: unsafe extern "C-unwind" fn(Handle) -> u32,
    pub destroy: unsafe extern "C-unwind" fn(Handle) -> u32,
}

/// Owns a handle, which is alive, and of the kind that its calls take.
pub struct RawObject {
    pub(super) handle: Handle,
    pub(super) calls: Calls,
    pub(super) environment: Rc<Environment>,
    /// What a listener's callback reads. It outlives the handle.
    pub(super) callback_data: Option<Rc<dyn Any>>,
}

impl RawObject {
    pub fn open(&self, settings: &str) -> Result<(), CallError> {
        let settings = c_string(settings)?;
        // SAFETY: the handle lives until `drop`, and the settings outlive the call.
        self.environment.check(self.calls.open_name, unsafe { (self.calls.open)(self.handle, settings.as_ptr()) })
    }

    pub fn state(&self) -> u32 {
        let mut found = state::ERROR;
        // SAFETY: the handle lives until `drop`.
        if unsafe { (self.calls.getstate)(self.handle, &mut found) } == code::OK { found } else { state::ERROR }
    }

    /// Why the offline gateway can never open it. The exchange's library does not say.
    pub fn fault(&self) -> Option<String> {
        let ask = self.environment.offline()?.schemetool_gateway_fault;
        // SAFETY: it gives null, or a C string that lasts until the next call on the handle.
        unsafe { ask(self.handle).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned()) }
    }

    pub fn close(&self) {
        if self.state() != state::CLOSED {
            // SAFETY: the handle lives until `drop`.
            unsafe { (self.calls.close)(self.handle) };
        }
    }
}

impl Drop for RawObject {
    fn drop(&mut self) {
        self.close();
        // SAFETY: its children shared it, so they are gone; and the handle is not used again.
        if unsafe { (self.calls.destroy)(self.handle) } != code::OK {
            // The library may still call back.
            std::mem::forget(self.callback_data.take());
        }
    }
}

pub struct RawConnection(pub RawObject);

impl RawConnection {
    pub fn new(environment: &Rc<Environment>, url: &str) -> Result<Self, CallError> {
        let api = &environment.listening;
        let calls = Calls {
            open_name: "cg_conn_open",
            open: api.cg_conn_open,
            getstate: api.cg_conn_getstate,
            close: api.cg_conn_close,
            destroy: api.cg_conn_destroy,
        };
        let handle = environment.new_connection(&c_string(url)?)?;
        Ok(Self(RawObject { handle, calls, environment: Rc::clone(environment), callback_data: None }))
    }

    pub fn progress(&self) -> Option<FeedProgress> {
        Some(self.0.environment.embedded()?.progress(self.0.handle))
    }

    pub fn run_free(&self, deadline: Instant, wants_turn: &dyn Fn() -> bool) -> Result<FreeRunEnd, CallError> {
        let RawObject { handle, environment, .. } = &self.0;
        let Some(gateway) = environment.embedded() else { return Ok(FreeRunEnd::Unusual) };
        let ended = calling_back(|| gateway.run_free(*handle, deadline, wants_turn));
        ended.or_else(|code| environment.check("cg_conn_process", code).map(|()| FreeRunEnd::Unusual))
    }

    /// Whether there was an event.
    pub fn process(&self, wait: Duration) -> Result<bool, CallError> {
        let RawObject { handle, environment, .. } = &self.0;
        // SAFETY: the handle lives until `drop`, and the last argument is reserved.
        match calling_back(|| unsafe { (environment.listening.cg_conn_process)(*handle, millis(wait), null_mut()) }) {
            code::TIMEOUT => Ok(false),
            code => environment.check("cg_conn_process", code).map(|()| true),
        }
    }
}

/// Rounded up, so that a short wait is no busy loop.
fn millis(wait: Duration) -> u32 {
    wait.as_nanos().div_ceil(1_000_000).min(i32::MAX as u128) as u32
}

#[test]
fn a_wait_keeps_its_whole_seconds() {
    let waits = [Duration::ZERO, Duration::from_micros(10), Duration::from_secs(1), Duration::MAX];
    assert_eq!(waits.map(millis), [0, 1, 1000, i32::MAX as u32]);
}
