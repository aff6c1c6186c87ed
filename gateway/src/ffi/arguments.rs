//! How an exported function takes its C arguments, and gives its result.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use schemetool_runtime::FieldType;
use schemetool_runtime::cgate::{api, code};

use crate::abi::handles::Handle;
use crate::error::Result;

/// Defines functions whose bodies give a [`Result`]. A panic stops at the boundary, unless the
/// function `calls_back`: catching there would also catch a C++ exception, which must pass.
macro_rules! export {
    (calls_back $($functions:tt)*) => { export!(@with (|body: &dyn Fn() -> $crate::error::Result| body()) $($functions)*); };
    (fn $($functions:tt)*) => { export!(@with ($crate::ffi::arguments::without_panic) fn $($functions)*); };
    (@with $run:tt $(fn $name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[cfg_attr(feature = "c-library", unsafe(no_mangle))]
        pub(super) unsafe extern "C-unwind" fn $name($($argument: <$type as $crate::ffi::arguments::Argument>::Raw),*) -> u32 {
            $crate::strict::threads::CallContext::notice_jump();
            $(let $argument = <$type as $crate::ffi::arguments::Argument>::from_raw($argument);)*
            $run(&|| $body).err().unwrap_or(schemetool_runtime::cgate::code::OK)
        }
    )*};
}
pub(super) use export;

pub(super) fn without_panic(body: &impl Fn() -> Result) -> Result {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(code::INTERNAL))
}

/// A type that stands for a C argument. Only `export!` makes one.
pub(super) trait Argument {
    type Raw;

    fn from_raw(raw: Self::Raw) -> Self;
}

macro_rules! arguments {
    ($([$($generics:tt)*] $type:ty = $raw:ty, $convert:expr;)*) => {$(
        impl<$($generics)*> Argument for $type {
            type Raw = $raw;

            fn from_raw(raw: $raw) -> Self {
                $convert(raw)
            }
        }
    )*};
}

arguments! {
    [] Handle = *mut c_void, Handle::from_pointer;
    [] Text = *const c_char, Text;
    [T] Out<T> = *mut T, Out;
    [] u32 = Self, Self::from;
    [] Option<api::Callback> = Self, Self::from;
    [T] *const T = Self, Self::from;
    [T] *mut T = Self, Self::from;
}

/// A `const char *` argument.
#[derive(Clone, Copy)]
pub(super) struct Text(pub *const c_char);

impl Text {
    pub fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: not null, and so a C string that lasts for the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes()).ok_or(code::INVALID_ARGUMENT)
    }

    pub fn get(&self) -> Result<Cow<'_, str>> {
        let bytes = self.bytes()?;
        // A Windows program's `char` is of its code page, unless it has asked for UTF-8.
        if cfg!(windows) && str::from_utf8(bytes).is_err() {
            let text = FieldType::Text(bytes.len() as u32 - 1).value(bytes).map_err(|_| code::INVALID_ARGUMENT)?;
            return Ok(text.to_string().into());
        }
        Ok(String::from_utf8_lossy(bytes))
    }

    /// Settings may be null.
    pub fn or_empty(&self) -> Cow<'_, str> {
        self.get().unwrap_or_default()
    }
}

/// An argument through which a result goes back.
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Does not call `make` if the pointer is null.
    pub fn set(&self, make: impl FnOnce() -> Result<T>) -> Result {
        let pointer = std::ptr::NonNull::new(self.0).ok_or(code::INVALID_ARGUMENT)?;
        // SAFETY: not null, and so valid for one `T`.
        make().map(|value| unsafe { pointer.write(value) })
    }
}
