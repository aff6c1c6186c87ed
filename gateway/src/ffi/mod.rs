//! The exported C functions. All of the gateway's `unsafe` is in this module.
//!
//! Each function trusts its caller as the real library does: a pointer is null, which is an
//! error, or is valid for what the interface says it is.
#![allow(unsafe_code)]

mod callback;
mod log;
mod objects;
mod outgoing;
mod values;

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use callback::Callback;
use schemetool_runtime::cgate::code;

use crate::Result;
use crate::descriptors::Descriptors;

// SAFETY: its pointers lead only into vectors that it owns, and that nothing changes once it is built.
unsafe impl Send for Descriptors {}
// SAFETY: as above.
unsafe impl Sync for Descriptors {}

/// Exports functions whose bodies give a [`Result`], and stops any panic at the boundary.
macro_rules! export {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            $crate::ffi::guard(|| $body)
        }
    )*};
}
use export;

fn guard(body: impl FnOnce() -> Result) -> u32 {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(code::INTERNAL)).err().unwrap_or(code::OK)
}

/// A `const char *` argument. Only C can make one.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: not null, and so a C string that lasts for the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes()).ok_or(code::INVALID_ARGUMENT)
    }

    fn get(&self) -> Result<Cow<'_, str>> {
        self.bytes().map(String::from_utf8_lossy)
    }

    /// Settings may be null.
    fn or_empty(&self) -> Cow<'_, str> {
        self.get().unwrap_or_default()
    }
}

/// An argument through which a result goes back. Only C can make one.
#[repr(transparent)]
struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Does not call `make` if the pointer is null.
    fn set(self, make: impl FnOnce() -> Result<T>) -> Result {
        let pointer = std::ptr::NonNull::new(self.0).ok_or(code::INVALID_ARGUMENT)?;
        // SAFETY: not null, and so valid for one `T`.
        make().map(|value| unsafe { pointer.write(value) })
    }
}
