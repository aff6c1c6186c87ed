//! The macros that generated code is written in. Users keep generated files, so a form that was released stays.

mod command;
mod records;
mod table;
mod values;

/// Short names for a scheme's field types, as the scheme spells them.
///
/// They also save time: the compiler treats each number in a type as a constant of its own, wherever it is written.
#[doc(hidden)]
#[macro_export]
macro_rules! types {
    ($(type $name:ident = $type:ty;)+) => {$(
        #[allow(non_camel_case_types)]
        type $name = $type;
    )+};
}

/// An optional part if it is there, or else what follows it.
#[doc(hidden)]
#[macro_export]
macro_rules! __first {
    ({ $($first:tt)* } $($rest:tt)*) => { $($first)* };
}

/// `Clone` and `Copy`, without the assertion about each member that the derive writes.
#[doc(hidden)]
#[macro_export]
macro_rules! __copy {
    ($type:ty) => {
        impl ::core::marker::Copy for $type {}

        impl ::core::clone::Clone for $type {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}
