//! The log functions. A cdylib exports no symbol of a C file, so each variadic one is a bare jump
//! into `log.c`, which leaves the arguments where the caller put them.

use super::{Text, export};
use crate::log;

export! {
    fn cg_log_tracestr(text: Text) { text.bytes().map(|text| log::program("trace", text)) }
    fn cg_log_debugstr(text: Text) { text.bytes().map(|text| log::program("debug", text)) }
    fn cg_log_infostr(text: Text) { text.bytes().map(|text| log::program("info", text)) }
    fn cg_log_errorstr(text: Text) { text.bytes().map(|text| log::program("error", text)) }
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
    cg_log_error => schemetool_log_error,
    cg_log_va_trace => schemetool_log_va_trace,
    cg_log_va_debug => schemetool_log_va_debug,
    cg_log_va_info => schemetool_log_va_info,
    cg_log_va_error => schemetool_log_va_error,
}
