//! The client library behind owned handles. All of this crate's `unsafe` is here.
//!
//! Each handle borrows the one that it was made from, so the compiler enforces the order in which
//! they close. They hold raw pointers, and so stay on one thread, as the library needs.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::{Msg, SchemeDesc, StreamDataMsg, code, kind, state};

use super::event::{Consumer, Event};
use crate::Error;

type Handle = *mut c_void;
type Callback = extern "C" fn(Handle, Handle, *const Msg, *mut c_void) -> u32;

/// A function that did not return 0.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub code: u32,
    pub description: String,
}

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
}

macro_rules! library {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {
        pub(super) struct Library {
            $($name: unsafe extern "C" fn($($argument),*) -> $result,)*
            loaded: Loaded,
        }

        impl Library {
            /// The error is the name of a function that the library lacks.
            pub fn bind(loaded: Loaded) -> Result<Self, &'static str> {
                // SAFETY: the signatures are the documented ones, and `loaded` keeps the code mapped.
                Ok(unsafe { Self { $($name: *loaded.0.get(stringify!($name)).map_err(|_| stringify!($name))?,)* loaded } })
            }
        }
    };
}

library! {
    cg_env_open(*const c_char) -> u32;
    cg_env_close() -> u32;
    cg_err_getstr(u32) -> *const c_char;
    cg_conn_new(*const c_char, *mut Handle) -> u32;
    cg_conn_open(Handle, *const c_char) -> u32;
    cg_conn_getstate(Handle, *mut u32) -> u32;
    cg_conn_process(Handle, u32, *mut c_void) -> u32;
    cg_conn_close(Handle) -> u32;
    cg_conn_destroy(Handle) -> u32;
    cg_lsn_new(Handle, *const c_char, Callback, *mut c_void, *mut Handle) -> u32;
    cg_lsn_open(Handle, *const c_char) -> u32;
    cg_lsn_getstate(Handle, *mut u32) -> u32;
    cg_lsn_getscheme(Handle, *mut *const SchemeDesc) -> u32;
    cg_lsn_close(Handle) -> u32;
    cg_lsn_destroy(Handle) -> u32;
}

/// Only one exists at a time, since the library's environment is global.
pub(super) struct Loaded(libloading::Library, #[expect(dead_code, reason = "held for its drop")] Turn);

struct Turn(#[expect(dead_code, reason = "held for its drop")] MutexGuard<'static, ()>);

impl Drop for Turn {
    /// Writes out the library's buffered log now, rather than at exit, after the generated code.
    fn drop(&mut self) {
        // SAFETY: a null stream means every open one.
        unsafe { fflush(null_mut()) };
    }
}

impl Loaded {
    pub fn open(path: &Path) -> Result<Self, libloading::Error> {
        static IN_USE: Mutex<()> = Mutex::new(());
        let turn = Turn(IN_USE.lock().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: loading runs the library's initialisers, which is what the user asked for.
        Ok(Self(unsafe { libloading::Library::new(path.as_os_str()) }?, turn))
    }
}

impl Library {
    fn check(&self, function: &str, code: u32) -> Result<(), Failure> {
        if code == code::OK {
            return Ok(());
        }
        // SAFETY: it takes any code, and gives null or a static C string.
        let text = unsafe { (self.cg_err_getstr)(code).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy()) };
        Err(Failure {
            code,
            description: format!("{function} returned {code:#x} ({})", text.as_deref().unwrap_or("no text")),
        })
    }

    pub fn open_environment(&self, settings: &CStr) -> Result<Environment<'_>, Failure> {
        // SAFETY: the settings outlive the call.
        self.check("cg_env_open", unsafe { (self.cg_env_open)(settings.as_ptr()) }).map(|()| Environment(self))
    }
}

pub(super) struct Environment<'a>(&'a Library);

impl Environment<'_> {
    /// `None` if the library will not say: the component's name is unconfirmed.
    pub fn version(&self) -> Option<[c_int; 3]> {
        type Query = unsafe extern "C" fn(*const c_char, *mut c_int, *mut c_int, *mut c_int) -> u32;
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the documented signature, with pointers that outlive the call.
        let code = unsafe {
            self.0.loaded.0.get::<Query>("cg_env_getcomp_ver").ok()?(
                c"cgate".as_ptr(),
                &mut major,
                &mut minor,
                &mut patch,
            )
        };
        (code == code::OK).then_some([major, minor, patch])
    }

    pub fn new_connection(&self, url: &CStr) -> Result<Connection<'_>, Failure> {
        let mut handle = null_mut();
        // SAFETY: the environment is open, and both pointers outlive the call.
        self.0.check("cg_conn_new", unsafe { (self.0.cg_conn_new)(url.as_ptr(), &mut handle) })?;
        Ok(Connection { library: self.0, handle })
    }
}

impl Drop for Environment<'_> {
    fn drop(&mut self) {
        // SAFETY: it is open, and the connections that borrowed it are gone.
        unsafe { (self.0.cg_env_close)() };
    }
}

/// # Safety
/// `handle` is alive, and is of the kind that `getstate` takes.
unsafe fn state_of(getstate: unsafe extern "C" fn(Handle, *mut u32) -> u32, handle: Handle) -> u32 {
    let mut found = state::ERROR;
    // SAFETY: the caller's promise.
    if unsafe { getstate(handle, &mut found) } == code::OK { found } else { state::ERROR }
}

pub(super) struct Connection<'a> {
    library: &'a Library,
    handle: Handle,
}

impl Connection<'_> {
    pub fn open(&self) -> Result<(), Failure> {
        // SAFETY: the handle lives until `drop`.
        self.library.check("cg_conn_open", unsafe { (self.library.cg_conn_open)(self.handle, c"".as_ptr()) })
    }

    pub fn state(&self) -> u32 {
        // SAFETY: the handle lives until `drop`.
        unsafe { state_of(self.library.cg_conn_getstate, self.handle) }
    }

    /// Having no event is no failure.
    pub fn process(&self, wait: Duration) -> Result<(), Failure> {
        // SAFETY: the handle lives until `drop`, and the last argument is reserved.
        match unsafe { (self.library.cg_conn_process)(self.handle, wait.subsec_millis(), null_mut()) } {
            code::TIMEOUT => Ok(()),
            code => self.library.check("cg_conn_process", code),
        }
    }

    pub fn close(&self) {
        if self.state() != state::CLOSED {
            // SAFETY: the handle lives until `drop`.
            unsafe { (self.library.cg_conn_close)(self.handle) };
        }
    }

    pub fn new_listener<'a>(&'a self, url: &CStr, inbox: &'a Inbox<'_>) -> Result<Listener<'a>, Failure> {
        let (library, mut handle) = (self.library, null_mut());
        let user = std::ptr::from_ref(inbox).cast_mut().cast();
        // SAFETY: the listener borrows `inbox`, so `user` is valid whenever the callback runs.
        library.check("cg_lsn_new", unsafe {
            (library.cg_lsn_new)(self.handle, url.as_ptr(), callback, user, &mut handle)
        })?;
        Ok(Listener { library, handle })
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.close();
        // SAFETY: the listeners that borrowed it are gone, and the handle is not used again.
        unsafe { (self.library.cg_conn_destroy)(self.handle) };
    }
}

pub(super) struct Listener<'a> {
    library: &'a Library,
    handle: Handle,
}

impl Listener<'_> {
    pub fn open(&self, settings: &CStr) -> Result<(), Failure> {
        // SAFETY: the handle lives until `drop`, and the settings outlive the call.
        self.library.check("cg_lsn_open", unsafe { (self.library.cg_lsn_open)(self.handle, settings.as_ptr()) })
    }

    pub fn state(&self) -> u32 {
        // SAFETY: the handle lives until `drop`.
        unsafe { state_of(self.library.cg_lsn_getstate, self.handle) }
    }

    pub fn close(&self) {
        if self.state() != state::CLOSED {
            // SAFETY: the handle lives until `drop`.
            unsafe { (self.library.cg_lsn_close)(self.handle) };
        }
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        self.close();
        // SAFETY: the handle is not used again.
        unsafe { (self.library.cg_lsn_destroy)(self.handle) };
    }
}

/// Where the callback delivers. After the first error it delivers nothing more.
pub(super) struct Inbox<'a> {
    pub library: &'a Library,
    pub consumer: &'a RefCell<dyn Consumer + 'a>,
    pub error: RefCell<Option<Error>>,
}

extern "C" fn callback(_: Handle, listener: Handle, message: *const Msg, user: *mut c_void) -> u32 {
    // SAFETY: `user` is the inbox that `new_listener` passed, and a message lives through its callback.
    let (Some(inbox), false) = (unsafe { user.cast::<Inbox<'_>>().as_ref() }, message.is_null()) else {
        return code::OK;
    };
    let Ok(mut error) = inbox.error.try_borrow_mut() else { return code::INTERNAL };
    if error.is_none() {
        // SAFETY: both come from the library, for this call.
        let deliver = || inbox.consumer.borrow_mut().on_event(unsafe { event(inbox.library, listener, message) }?);
        *error = catch_unwind(AssertUnwindSafe(deliver))
            .unwrap_or_else(|_| Err(Error::new("handling an event panicked")))
            .err();
    }
    if error.is_some() { code::INTERNAL } else { code::OK }
}

/// # Safety
/// `listener` and `message` are a callback's, and the event does not outlive that callback.
unsafe fn event<'a>(library: &Library, listener: Handle, message: *const Msg) -> Result<Event<'a>, Error> {
    // SAFETY: the caller's promise; a message's type tells its struct, and each length its bytes.
    unsafe {
        let bytes =
            |data: *const u8, length| if data.is_null() { &[][..] } else { std::slice::from_raw_parts(data, length) };
        let data = bytes((*message).data.cast(), (*message).data_size);
        Ok(match (*message).kind {
            kind::OPEN => {
                let mut scheme = std::ptr::null();
                let got = library.check("cg_lsn_getscheme", (library.cg_lsn_getscheme)(listener, &mut scheme));
                got.map_err(|failure| Error::new(failure.description))?;
                let invalid =
                    |cause| Error::new(format!("the library's description of the scheme is invalid: {cause}"));
                Event::Open(Layout::from_raw(scheme).map_err(invalid)?)
            }
            kind::STREAM_DATA => {
                let row = &*message.cast::<StreamDataMsg>();
                Event::Row { table: row.msg_index, rev: row.rev, data, nulls: bytes(row.nulls, row.num_nulls) }
            }
            other => Event::Other(other, data),
        })
    }
}
