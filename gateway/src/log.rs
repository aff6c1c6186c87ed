//! The gateway's own remarks, and the program's `cg_log_…` lines.

use std::io::{self, Write};
use std::sync::Mutex;

use crate::url::Settings;
use crate::{Result, invalid, lock};

const LEVELS: [&str; 7] = ["trace", "debug", "info", "notice", "warning", "error", "critical"];

#[derive(Clone, Copy)]
struct Sink {
    to_stdout: bool,
    lowest_level: usize,
}

static SINK: Mutex<Sink> = Mutex::new(Sink { to_stdout: false, lowest_level: 1 });

pub fn configure(settings: &Settings<'_>) -> Result {
    let level = settings.get("minloglevel").unwrap_or("debug");
    let level = LEVELS
        .iter()
        .position(|known| *known == level)
        .ok_or_else(|| invalid(format_args!("minloglevel is one of {}", LEVELS.join(", "))))?;
    let log = settings.get("log");
    *lock(&SINK) =
        Sink { to_stdout: log == Some("std"), lowest_level: if log == Some("null") { LEVELS.len() } else { level } };
    Ok(())
}

/// Always to standard error. A program that retries gets the same remark only once in a row.
pub fn own(remark: &str) {
    static LAST: Mutex<String> = Mutex::new(String::new());
    if std::mem::replace(&mut *lock(&LAST), remark.into()) != remark {
        _ = writeln!(io::stderr(), "schemetool gateway: {remark}");
    }
}

pub fn program(level: &str, text: &[u8]) {
    let sink = *lock(&SINK);
    if LEVELS[sink.lowest_level..].contains(&level) {
        let line = [level.as_bytes(), b": ", text.trim_ascii_end(), b"\n"].concat();
        _ = if sink.to_stdout { io::stdout().write_all(&line) } else { io::stderr().write_all(&line) };
    }
}
