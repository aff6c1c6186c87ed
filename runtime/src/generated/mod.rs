//! The macros that generated code is written in. Users keep generated files, so a form that was released stays.

mod command;
mod records;
mod table;
mod values;

/// An optional part if it is there, or else what follows it.
#[doc(hidden)]
#[macro_export]
macro_rules! __first {
    ({ $($first:tt)* } $($rest:tt)*) => { $($first)* };
}
