//! The gateway's own remarks.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

/// Always to standard error. A program that retries gets the same remark only once in a row.
pub fn own(remark: &str) {
    static LAST: Mutex<String> = Mutex::new(String::new());
    if std::mem::replace(&mut *LAST.lock().unwrap_or_else(PoisonError::into_inner), remark.into()) != remark {
        _ = writeln!(io::stderr(), "schemetool gateway: {remark}");
    }
}

/// Each is given once in a process.
pub fn warn(remark: &str) {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if WARNED.lock().unwrap_or_else(PoisonError::into_inner).insert(remark.into()) {
        own(&format!("warning: {remark}"));
    }
}

/// How the program has the gateway.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    #[cfg_attr(not(feature = "c-library"), expect(dead_code))]
    CLibrary,
    InProcess,
}

impl Host {
    /// In process, Rust's test harness keeps the remark, and shows it with a test that fails.
    pub fn announce(self, remark: &str) {
        match self {
            Self::InProcess => eprintln!("schemetool gateway: {remark}"),
            Self::CLibrary => own(remark),
        }
    }
}
