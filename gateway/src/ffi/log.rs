//! The log functions. A cdylib exports no symbol of a C file, so each variadic one is a bare jump
//! into `log.c`, which leaves the arguments where the caller put them.

use std::io::{self, Write};
use std::sync::Mutex;

use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Settings;

use super::arguments::{Text, export};
use crate::error::{Result, invalid, lock};

const LEVELS: [&str; 7] = ["trace", "debug", "info", "notice", "warning", "error", "critical"];

#[derive(Clone, Copy)]
struct Sink {
    to_stdout: bool,
    lowest_level: usize,
}

/// `None` while the environment is closed.
static SINK: Mutex<Option<Sink>> = Mutex::new(None);

pub(super) fn configure(settings: Settings<'_>) -> Result {
    let level = settings.get("minloglevel").unwrap_or("debug");
    let level = LEVELS.iter().position(|known| *known == level);
    let level = level.ok_or_else(|| invalid(format_args!("minloglevel must be one of {}", LEVELS.join(", "))))?;
    let log = settings.get("log");
    *lock(&SINK) = Some(Sink {
        to_stdout: log == Some("std"),
        lowest_level: if log == Some("null") { LEVELS.len() } else { level },
    });
    Ok(())
}

pub(super) fn switch_off() {
    *lock(&SINK) = None;
}

fn write(level: &str, text: Text) -> Result {
    let sink = lock(&SINK).ok_or(code::INCORRECT_STATE)?;
    let line = [level.as_bytes(), b": ", text.bytes()?.trim_ascii_end(), b"\n"].concat();
    if LEVELS[sink.lowest_level..].contains(&level) {
        _ = if sink.to_stdout { io::stdout().write_all(&line) } else { io::stderr().write_all(&line) };
    }
    Ok(())
}

export! {
    fn cg_log_tracestr(text: Text) { write("trace", text) }
    fn cg_log_debugstr(text: Text) { write("debug", text) }
    fn cg_log_infostr(text: Text) { write("info", text) }
    fn cg_log_warningstr(text: Text) { write("warning", text) }
    fn cg_log_errorstr(text: Text) { write("error", text) }
}

macro_rules! jumps {
    ($($name:ident => $target:ident,)*) => {$(
        unsafe extern "C" {
            fn $target();
        }

        // SAFETY: a jump changes no register and no stack, so the target sees the caller's call.
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            #[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
            std::arch::naked_asm!("jmp {}", sym $target);
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!("b {}", sym $target);
        }
    )*};
}

jumps! {
    cg_log_trace => schemetool_log_trace,
    cg_log_debug => schemetool_log_debug,
    cg_log_info => schemetool_log_info,
    cg_log_warning => schemetool_log_warning,
    cg_log_error => schemetool_log_error,
    cg_log_va_trace => schemetool_log_va_trace,
    cg_log_va_debug => schemetool_log_va_debug,
    cg_log_va_info => schemetool_log_va_info,
    cg_log_va_warning => schemetool_log_va_warning,
    cg_log_va_error => schemetool_log_va_error,
}
