use std::ffi::c_void;
use std::ptr::{null, null_mut};

use schemetool_runtime::cgate::{DataMsg, Msg, StreamDataMsg, code, kind};

use crate::Result;
use crate::message::Message;
use crate::registry::Handle;

pub(super) type Function = unsafe extern "C" fn(Handle, Handle, *mut c_void, usize) -> u32;

/// A listener's callback, with the program's pointer, which is only handed back.
pub struct Callback {
    function: Function,
    user: usize,
}

impl Callback {
    pub(super) fn new(function: Option<Function>, user: usize) -> Result<Self> {
        function.map(|function| Self { function, user }).ok_or(code::INVALID_ARGUMENT)
    }

    #[inline]
    pub fn call(&self, connection: Handle, listener: Handle, message: &mut Message) -> u32 {
        let Message { kind, index, id, rev, user_id, .. } = *message;
        let data = if message.data.is_empty() { null_mut() } else { message.data.as_mut_ptr().cast() };
        let head = Msg { kind, data_size: message.data.len(), data, owner_id: 0 };
        let name = message
            .descriptors
            .as_ref()
            .and_then(|descriptors| descriptors.tables.get(index))
            .map_or(c"".as_ptr(), |&(_, name)| name);
        // SAFETY: the program gave this function for this purpose, and the message outlives the call.
        let send = |pointer| unsafe { (self.function)(connection, listener, pointer, self.user) };
        if matches!(kind, kind::DATA | kind::P2MQ_TIMEOUT) {
            let mut full = DataMsg {
                head,
                msg_index: index,
                msg_id: id,
                msg_name: name,
                user_id: user_id as usize,
                addr: c"".as_ptr(),
                ref_msg: null(),
            };
            return send((&raw mut full).cast());
        }
        // Every other kind starts with the same head, so one struct serves them all.
        let (num_nulls, nulls) = (message.nulls.len(), message.nulls.as_mut_ptr().cast_const());
        let mut full =
            StreamDataMsg { head, msg_index: index, msg_id: id, msg_name: name, rev, num_nulls, nulls, user_id: 0 };
        send((&raw mut full).cast())
    }
}
