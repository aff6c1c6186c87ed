//! A message as the C structs that a listener's callback gets.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use schemetool_runtime::cgate::api::{self, Data, Message};
use schemetool_runtime::cgate::{DataMsg, Msg, StreamDataMsg, kind};
use schemetool_runtime::stream::{Event, Row};

use super::descriptors::Descriptors;
use super::handles::Handle;
use super::states::CloseCause;

/// One of a closing listener's last messages.
pub enum CloseMessage {
    State(String),
    Timeout(usize),
    Close(CloseCause),
}

impl CloseMessage {
    pub fn message(&self) -> Message<'_> {
        match *self {
            Self::State(ref state) => Message::Stream(Event::State(state)),
            Self::Timeout(user_id) => Message::Timeout(user_id),
            Self::Close(cause) => Message::Close(cause.reason()),
        }
    }
}

/// A listener's callback, with the program's pointer, which is only handed back.
#[derive(Clone, Copy)]
pub struct Callback {
    function: api::Callback,
    user: usize,
}

const NO_ROW: Row<'static> = Row { table: usize::MAX, rev: 0, data: &[], nulls: &[] };

#[inline]
fn head(kind: u32, data: &[u8]) -> Msg {
    let start = if data.is_empty() { null_mut() } else { data.as_ptr().cast_mut().cast() };
    Msg { kind, data_size: data.len(), data: start, owner_id: 0 }
}

impl Callback {
    /// # Safety
    /// `function` may be called with `user` for as long as the result exists.
    pub unsafe fn new(function: api::Callback, user: *mut c_void) -> Self {
        Self { function, user: user.expose_provenance() }
    }

    #[inline]
    pub fn call(
        &self,
        connection: Handle,
        listener: Handle,
        message: &Message<'_>,
        names: Option<&Descriptors>,
    ) -> u32 {
        let user = std::ptr::with_exposed_provenance_mut(self.user);
        // SAFETY: the promise of `new`; and each message below outlives the call.
        let send = |message| unsafe { (self.function)(connection.to_pointer(), listener.to_pointer(), message, user) };
        let table = |index: usize| names.and_then(|names| names.table(index)).unwrap_or((0, c"".as_ptr()));
        let send_row = |kind, Row { table: msg_index, rev, data, nulls }: Row<'_>| {
            let (msg_id, msg_name) = table(msg_index);
            let num_nulls = nulls.len();
            let nulls = nulls.as_ptr();
            let mut full = StreamDataMsg {
                head: head(kind, data),
                msg_index,
                msg_id,
                msg_name,
                rev,
                num_nulls,
                nulls,
                user_id: 0,
            };
            send((&raw mut full).cast())
        };
        let send_data = |kind, Data { table: msg_index, id: msg_id, user_id, bytes }: Data<'_>| {
            let (_, msg_name) = table(msg_index);
            let addr = c"".as_ptr();
            let mut full =
                DataMsg { head: head(kind, bytes), msg_index, msg_id, msg_name, user_id, addr, ref_msg: null() };
            send((&raw mut full).cast())
        };
        // In the largest struct, for a program that casts before it looks at the type.
        let send_other = |kind, parts: &[&[u8]]| send_row(kind, Row { data: &parts.concat(), ..NO_ROW });
        match *message {
            Message::Stream(Event::Row(row)) => send_row(kind::STREAM_DATA, row),
            Message::Stream(Event::Begin) => send_row(kind::TN_BEGIN, NO_ROW),
            Message::Stream(Event::Commit) => send_row(kind::TN_COMMIT, NO_ROW),
            Message::Stream(Event::Online) => send_other(kind::ONLINE, &[]),
            Message::Stream(Event::Life(life, flags)) => {
                send_other(kind::LIFENUM, &[&life.to_le_bytes(), &flags.to_le_bytes()])
            }
            Message::Stream(Event::ClearDeleted(table, rev)) => {
                send_other(kind::CLEARDELETED, &[&(table as u32).to_le_bytes(), &rev.to_le_bytes(), &[0; 4]])
            }
            Message::Stream(Event::State(state)) => send_other(kind::REPLSTATE, &[state.as_bytes(), b"\0"]),
            Message::Open => send_other(kind::OPEN, &[]),
            Message::Close(why) => send_other(kind::CLOSE, &[&why.to_le_bytes()]),
            Message::Data(data) => send_data(kind::DATA, data),
            Message::Timeout(user_id) => {
                send_data(kind::P2MQ_TIMEOUT, Data { table: usize::MAX, id: 0, user_id, bytes: &[] })
            }
        }
    }
}
