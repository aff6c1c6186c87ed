//! The gateway's own remarks.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

/// Always to standard error. A program that retries gets the same remark only once in a row.
pub fn own(remark: &str) {
    static LAST: Mutex<String> = Mutex::new(String::new());
    if std::mem::replace(&mut *LAST.lock().unwrap_or_else(PoisonError::into_inner), remark.into()) != remark {
        _ = writeln!(io::stderr(), "schemetool gateway: {remark}");
    }
}
