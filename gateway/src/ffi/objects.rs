//! The environment, connections, listeners and publishers.

use std::ffi::{c_int, c_void};
use std::time::Duration;

use schemetool_runtime::cgate::{SchemeDesc, code, reason, state};

use super::callback::{Callback, Function};
use super::{Out, Text, export};
use crate::connection::Connection;
use crate::environment::Environment;
use crate::listener::Listener;
use crate::publisher::Publisher;
use crate::registry::Handle;
use crate::require_state;

/// The version whose structs the gateway has: its CLEARDELETED carries flags.
const VERSION: [c_int; 3] = [6, 0, 0];

export! {
    fn cg_env_open(settings: Text) { Environment::open(&settings.get()?) }
    fn cg_env_close() { Environment::close() }
    fn cg_env_getcomp_ver(name: Text, major: Out<c_int>, minor: Out<c_int>, patch: Out<c_int>) {
        name.get()?;
        [major, minor, patch].into_iter().zip(VERSION).try_for_each(|(out, number)| out.set(|| Ok(number)))
    }

    fn cg_conn_new(url: Text, out: Out<Handle>) { out.set(|| Connection::create(&url.get()?)) }
    fn cg_conn_open(handle: Handle, _settings: Text) { handle.get::<Connection>()?.open() }
    fn cg_conn_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<Connection>()?.state())) }
    fn cg_conn_process(handle: Handle, timeout_ms: u32, _reserved: *mut c_void) {
        handle.get::<Connection>()?.process(Duration::from_millis(timeout_ms.into()))
    }
    fn cg_conn_close(handle: Handle) { handle.get::<Connection>().map(|found| found.shut(reason::USER, state::CLOSED)) }
    fn cg_conn_destroy(handle: Handle) { handle.get::<Connection>()?.destroy() }

    fn cg_lsn_new(connection: Handle, url: Text, function: Option<Function>, user: usize, out: Out<Handle>) {
        out.set(|| Listener::create(connection.get()?, &url.get()?, Callback::new(function, user)?))
    }
    fn cg_lsn_open(handle: Handle, settings: Text) { handle.get::<Listener>()?.open(&settings.or_empty()) }
    fn cg_lsn_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<Listener>()?.state())) }
    fn cg_lsn_getscheme(handle: Handle, out: Out<*const SchemeDesc>) { out.set(|| handle.get::<Listener>()?.scheme()) }
    fn cg_lsn_close(handle: Handle) { handle.get::<Listener>().map(|found| found.shut(reason::USER, state::CLOSED)) }
    fn cg_lsn_destroy(handle: Handle) { handle.get::<Listener>().map(|found| found.destroy()) }

    fn cg_pub_new(connection: Handle, url: Text, out: Out<Handle>) { out.set(|| Publisher::create(connection.get()?, &url.get()?)) }
    fn cg_pub_open(handle: Handle, _settings: Text) { handle.get::<Publisher>()?.open() }
    fn cg_pub_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<Publisher>()?.state())) }
    fn cg_pub_getscheme(handle: Handle, out: Out<*const SchemeDesc>) {
        let publisher = handle.get::<Publisher>()?;
        out.set(|| require_state(publisher.state() == state::ACTIVE).map(|()| publisher.descriptors.root))
    }
    fn cg_pub_close(handle: Handle) { handle.get::<Publisher>().map(|found| found.shut(state::CLOSED)) }
    fn cg_pub_destroy(handle: Handle) { handle.get::<Publisher>().map(|found| found.destroy()) }
}

#[unsafe(no_mangle)]
extern "C" fn cg_err_getstr(error: u32) -> *const std::ffi::c_char {
    let text = match error {
        code::OK => c"CG_ERR_OK",
        code::INTERNAL => c"CG_ERR_INTERNAL",
        code::INVALID_ARGUMENT => c"CG_ERR_INVALIDARGUMENT",
        code::UNSUPPORTED => c"CG_ERR_UNSUPPORTED",
        code::TIMEOUT => c"CG_ERR_TIMEOUT",
        code::MORE => c"CG_ERR_MORE",
        code::INCORRECT_STATE => c"CG_ERR_INCORRECTSTATE",
        code::DUPLICATE_ID => c"CG_ERR_DUPLICATEID",
        code::BUFFER_TOO_SMALL => c"CG_ERR_BUFFERTOOSMALL",
        code::OVERFLOW => c"CG_ERR_OVERFLOW",
        code::UNDERFLOW => c"CG_ERR_UNDERFLOW",
        code::EOF => c"CG_ERR_EOF",
        _ => c"unknown error",
    };
    text.as_ptr()
}
