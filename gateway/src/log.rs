//! The gateway's own remarks.

use std::collections::BTreeSet;
use std::ffi::CString;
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
    /// A feed's fault, as a program may ask for it. A client in process does, so there it is not logged too.
    #[cold]
    pub fn report(self, fault: &str) -> CString {
        if self != Self::InProcess {
            own(fault);
        }
        CString::new(fault.replace('\0', "")).unwrap_or_default()
    }
}
