//! The library's functions, and what its callback is told.

use core::ffi::{c_char, c_int, c_void};

use super::{DataMsg, Msg, SchemeDesc};
use crate::stream::Event;

/// A connection, listener or publisher.
pub type Handle = *mut c_void;

/// A C++ callback may throw, so every function that can call one may unwind.
pub type Callback = unsafe extern "C-unwind" fn(Handle, Handle, *const Msg, *mut c_void) -> u32;

macro_rules! functions {
    ($(#[$doc:meta])* $table:ident { $($name:ident($($argument:ty),*) -> $result:ty;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $table {
            $(pub $name: unsafe extern "C-unwind" fn($($argument),*) -> $result,)*
        }

        impl $table {
            /// Takes each function from `symbols`. The error is the name of one that is missing.
            pub fn find(symbols: &impl Symbols) -> Result<Self, &'static str> {
                Ok(Self { $($name: symbols.function(Name::new(stringify!($name))).ok_or(stringify!($name))?,)* })
            }
        }
    };
}

/// The name of a function whose documented type is `F`. Only this module makes one.
pub struct Name<F>(&'static str, core::marker::PhantomData<F>);

impl<F> Name<F> {
    fn new(name: &'static str) -> Self {
        Self(name, core::marker::PhantomData)
    }

    pub fn as_str(&self) -> &'static str {
        self.0
    }
}

/// A loaded library.
pub trait Symbols {
    fn function<F: Copy>(&self, name: Name<F>) -> Option<F>;
}

functions! {
    /// What works on the process's one environment.
    Global {
        cg_env_open(*const c_char) -> u32;
        cg_env_close() -> u32;
        cg_conn_new(*const c_char, *mut Handle) -> u32;
    }
}

functions! {
    /// What a program that only listens needs beside that.
    Listening {
        cg_err_getstr(u32) -> *const c_char;
        cg_conn_open(Handle, *const c_char) -> u32;
        cg_conn_getstate(Handle, *mut u32) -> u32;
        cg_conn_process(Handle, u32, *mut c_void) -> u32;
        cg_conn_close(Handle) -> u32;
        cg_conn_destroy(Handle) -> u32;
        cg_lsn_new(Handle, *const c_char, Option<Callback>, *mut c_void, *mut Handle) -> u32;
        cg_lsn_open(Handle, *const c_char) -> u32;
        cg_lsn_getstate(Handle, *mut u32) -> u32;
        cg_lsn_getscheme(Handle, *mut *const SchemeDesc) -> u32;
        cg_lsn_close(Handle) -> u32;
        cg_lsn_destroy(Handle) -> u32;
    }
}

functions! {
    /// What one that sends commands needs too.
    Publishing {
        cg_pub_new(Handle, *const c_char, *mut Handle) -> u32;
        cg_pub_open(Handle, *const c_char) -> u32;
        cg_pub_getstate(Handle, *mut u32) -> u32;
        cg_pub_getscheme(Handle, *mut *const SchemeDesc) -> u32;
        cg_pub_close(Handle) -> u32;
        cg_pub_destroy(Handle) -> u32;
        cg_pub_msgnew(Handle, u32, *const c_void, *mut *mut DataMsg) -> u32;
        cg_pub_post(Handle, *mut DataMsg, u32) -> u32;
        cg_pub_msgfree(Handle, *mut DataMsg) -> u32;
    }
}

functions! {
    /// Not every library has this.
    Versioning {
        cg_env_getcomp_ver(*const c_char, *mut c_int, *mut c_int, *mut c_int) -> u32;
    }
}

functions! {
    /// Only the offline gateway has this. It gives null, or why a listener or publisher can never open.
    Offline {
        schemetool_gateway_fault(Handle) -> *const c_char;
    }
}

/// How `cg_pub_msgnew` finds a message.
pub mod key {
    pub const INDEX: u32 = 0;
    pub const ID: u32 = 1;
    pub const NAME: u32 = 2;
}

/// The flag of `cg_pub_post` that asks for a reply.
pub const NEED_REPLY: u32 = 1;

/// What a listener's callback is told.
#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    Open,
    /// With its [reason](super::reason).
    Close(u32),
    Stream(Event<'a>),
    Data(Data<'a>),
    /// No reply came to the request with this `user_id`.
    Timeout(usize),
}

/// A reply, or a message of `p2sys`.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    pub table: usize,
    pub id: u32,
    pub user_id: usize,
    pub bytes: &'a [u8],
}

/// The ids of the replies that any command may get.
pub mod reply {
    pub const FLOOD_CONTROL: u32 = 99;
    pub const SYSTEM_ERROR: u32 = 100;
}

/// The ids of the messages of `p2sys`.
pub mod system {
    pub const LOGIN: u32 = 1;
    pub const LOGOUT: u32 = 2;

    pub const ROUTER_CONNECTED: u32 = 1;
    pub const ROUTER_DISCONNECTED: u32 = 2;
    pub const CONNECTION_CONNECTED: u32 = 3;
    pub const LOGON_FAILED: u32 = 5;
}
