//! A panic on the client's thread has no caller to reach, so it becomes an error for the readers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, ErrorKind};

pub(super) fn catch<T>(call: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        let cause = format!("a function panicked on the client's thread: {}", text.unwrap_or("it gave no message"));
        Error::new(ErrorKind::Handler, cause)
    })
}
