//! The messages that a program fills in and posts.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null;
use std::sync::{Arc, Mutex};

use schemetool_model::{Scheme, Table};
use schemetool_runtime::cgate::api::{NEED_REPLY, key};
use schemetool_runtime::cgate::{DataMsg, Msg, code, kind};

use super::arguments::{Out, Text, export};
use crate::abi::descriptors::Descriptors;
use crate::abi::handles::Handle;
use crate::error::{Result, invalid, lock};
use crate::objects::calls::PublisherRef;
use crate::services::kind::Post;

/// What a lent message points into.
struct Lent {
    owner: Handle,
    data: Vec<u8>,
    _name: Arc<Descriptors>,
}

/// By the message's address, so that a foreign or freed one is an error.
static LENT: Mutex<BTreeMap<usize, Lent>> = Mutex::new(BTreeMap::new());

/// Gives the addresses of the bytes that were lent with it.
fn require_lent(owner: Handle, message: *mut DataMsg) -> Result<Range<usize>> {
    let all = lock(&LENT);
    let lent = all.get(&message.addr()).filter(|lent| lent.owner == owner).ok_or(code::INVALID_ARGUMENT)?;
    let bytes = lent.data.as_ptr_range();
    Ok(bytes.start.addr()..bytes.end.addr())
}

/// # Safety
/// `key` is null, or points to a key of this kind.
unsafe fn find_table(scheme: &Scheme, key_kind: u32, key: *const c_void) -> Option<&Table> {
    // SAFETY: the caller's promise. Programs pass an index as 32 or 64 bits; the low half comes first in both.
    let number = || (!key.is_null()).then(|| unsafe { key.cast::<u32>().read_unaligned() });
    match key_kind {
        key::INDEX => scheme.table_at(number()? as usize),
        key::ID => number().and_then(|id| scheme.tables().find(|table| table.msg_id() == Some(id))),
        key::NAME => scheme.table(&Text(key.cast()).get().ok()?),
        _ => None,
    }
}

export! {
    fn cg_pub_msgnew(owner: Handle, key_kind: u32, key: *const c_void, out: Out<*mut DataMsg>) {
        let lend = |scheme: &Scheme, descriptors: &Arc<Descriptors>| {
            // SAFETY: the key is the program's, for this kind.
            let table = unsafe { find_table(scheme, key_kind, key) }.ok_or(code::INVALID_ARGUMENT)?;
            let (msg_id, msg_name) = descriptors.table(table.index()).ok_or(code::INVALID_ARGUMENT)?;
            let mut data = descriptors.blank(table).to_vec();
            let head = Msg { kind: kind::DATA, data_size: data.len(), data: data.as_mut_ptr().cast(), owner_id: 0 };
            let message = DataMsg { head, msg_index: table.index(), msg_id, msg_name, user_id: 0, addr: null(), ref_msg: null() };
            let message = Box::into_raw(Box::new(message));
            lock(&LENT).insert(message.addr(), Lent { owner, data, _name: Arc::clone(descriptors) });
            Ok(message)
        };
        out.set(|| owner.get::<PublisherRef>()?.with_scheme("cg_pub_msgnew", lend))
    }

    fn cg_pub_post(owner: Handle, message: *mut DataMsg, flags: u32) {
        let lent = require_lent(owner, message)?;
        // SAFETY: it is lent, so it is alive.
        let DataMsg { head, msg_index, user_id, .. } = unsafe { &*message };
        if lent.contains(&head.data.addr()) && head.data_size > lent.end - head.data.addr() {
            return Err(invalid(format_args!("`data_size` is {}, but the message has {} bytes", head.data_size, lent.len())));
        }
        // SAFETY: the data is within what was lent, or is the program's own if it changed the pointer.
        let data = (!head.data.is_null()).then(|| unsafe { std::slice::from_raw_parts(head.data.cast(), head.data_size) });
        let wants_reply = flags & NEED_REPLY != 0;
        owner.get::<PublisherRef>()?.post(&Post { table: *msg_index, data: data.unwrap_or_default(), user_id: *user_id, wants_reply })
    }

    fn cg_pub_msgfree(owner: Handle, message: *mut DataMsg) {
        require_lent(owner, message)?;
        lock(&LENT).remove(&message.addr()).ok_or(code::INVALID_ARGUMENT)?;
        // SAFETY: it came from `Box::into_raw`, and only one caller can have removed it.
        drop(unsafe { Box::from_raw(message) });
        Ok(())
    }
}
