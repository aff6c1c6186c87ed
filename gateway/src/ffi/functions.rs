//! Connections, listeners and publishers.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use schemetool_runtime::cgate::{SchemeDesc, api, code};

use super::arguments::{Out, Text, export};
use crate::abi::callback::Callback;
use crate::abi::handles::Handle;
use crate::objects::calls::{ConnectionRef, ListenerRef, PublisherRef};

export! {
    fn cg_conn_open(handle: Handle, _settings: Text) { handle.get::<ConnectionRef>()?.open() }
    fn cg_conn_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<ConnectionRef>()?.state()? as u32)) }

    fn cg_lsn_new(parent: Handle, url: Text, function: Option<api::Callback>, user: *mut c_void, out: Out<api::Handle>) {
        // SAFETY: the program gives the two for this purpose.
        let callback = || function.map(|function| unsafe { Callback::new(function, user) }).ok_or(code::INVALID_ARGUMENT);
        out.set(|| parent.get::<ConnectionRef>()?.add_listener(&url.get()?, callback()?).map(Handle::to_pointer))
    }
    fn cg_lsn_open(handle: Handle, settings: Text) { handle.get::<ListenerRef>()?.open(&settings.or_empty()) }
    fn cg_lsn_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<ListenerRef>()?.state()? as u32)) }
    fn cg_lsn_getscheme(handle: Handle, out: Out<*const SchemeDesc>) { out.set(|| handle.get::<ListenerRef>()?.scheme()) }

    fn cg_pub_new(parent: Handle, url: Text, out: Out<api::Handle>) {
        out.set(|| parent.get::<ConnectionRef>()?.add_publisher(&url.get()?).map(Handle::to_pointer))
    }
    fn cg_pub_open(handle: Handle, _settings: Text) { handle.get::<PublisherRef>()?.open() }
    fn cg_pub_getstate(handle: Handle, out: Out<u32>) { out.set(|| Ok(handle.get::<PublisherRef>()?.state()? as u32)) }
    fn cg_pub_getscheme(handle: Handle, out: Out<*const SchemeDesc>) {
        out.set(|| handle.get::<PublisherRef>()?.with_scheme("cg_pub_getscheme", |_, descriptors| Ok(descriptors.root())))
    }
    fn cg_pub_close(handle: Handle) { handle.get::<PublisherRef>()?.close() }
    fn cg_pub_destroy(handle: Handle) { handle.get::<PublisherRef>()?.destroy() }
}

export! {
    calls_back
    fn cg_conn_process(handle: Handle, timeout_ms: u32, _reserved: *mut c_void) {
        handle.get::<ConnectionRef>()?.process(Duration::from_millis(timeout_ms.into()))
    }
    fn cg_conn_close(handle: Handle) { handle.get::<ConnectionRef>()?.close() }
    fn cg_conn_destroy(handle: Handle) { handle.get::<ConnectionRef>()?.destroy() }
    fn cg_lsn_close(handle: Handle) { handle.get::<ListenerRef>()?.close() }
    fn cg_lsn_destroy(handle: Handle) { handle.get::<ListenerRef>()?.destroy() }
}

/// The text lasts until the object is opened again or destroyed.
#[cfg_attr(feature = "c-library", unsafe(no_mangle))]
pub(super) extern "C-unwind" fn schemetool_gateway_fault(object: api::Handle) -> *const c_char {
    let handle = Handle::from_pointer(object);
    let fault = match handle.get::<ListenerRef>() {
        Ok(listener) => listener.fault(),
        Err(_) => handle.get::<PublisherRef>().and_then(|publisher| publisher.fault()),
    };
    fault.ok().flatten().unwrap_or(std::ptr::null())
}

#[cfg_attr(feature = "c-library", unsafe(no_mangle))]
pub(super) extern "C-unwind" fn cg_err_getstr(error: u32) -> *const c_char {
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
