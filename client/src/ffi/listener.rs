//! A listener, and the callback that reads its messages.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::rc::Rc;

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::{Data, Handle, Message};
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::cgate::{DataMsg, Msg, StreamDataMsg, code, kind, reason};
use schemetool_runtime::stream::{Event, Row};

use super::environment::{CallError, Environment, c_string};
use super::inbox::Inbox;
use super::object::{Calls, RawConnection, RawObject};
use crate::error::{Error, ErrorKind};
use crate::event::{ListenerId, SessionEvent};

/// The fields drop in this order, so the connection outlives the handle.
pub struct RawListener {
    pub object: RawObject,
    _connection: Rc<RawConnection>,
}

struct CallbackData {
    id: ListenerId,
    address: String,
    /// Only a stream's is asked for.
    has_scheme: bool,
    inbox: Rc<Inbox>,
    environment: Rc<Environment>,
}

impl RawListener {
    pub fn new(
        connection: &Rc<RawConnection>,
        url: &str,
        id: ListenerId,
        inbox: &Rc<Inbox>,
    ) -> Result<Self, CallError> {
        let environment = Rc::clone(&connection.0.environment);
        let api = environment.listening;
        let address = Url::address(url).into();
        let has_scheme = Url::parse(url).is_none_or(|url| !["p2mqreply", "p2sys"].contains(&url.kind));
        let callback_data = Rc::new(CallbackData {
            id,
            address,
            has_scheme,
            inbox: Rc::clone(inbox),
            environment: Rc::clone(&environment),
        });
        let url = c_string(url)?;
        let user = Rc::as_ptr(&callback_data).cast_mut().cast();
        let mut handle = null_mut();
        // SAFETY: the connection is alive, and the listener keeps the data until its handle is destroyed.
        let code = unsafe { (api.cg_lsn_new)(connection.0.handle, url.as_ptr(), Some(callback), user, &mut handle) };
        environment.check("cg_lsn_new", code)?;
        let calls = Calls {
            open_name: "cg_lsn_open",
            open: api.cg_lsn_open,
            getstate: api.cg_lsn_getstate,
            close: api.cg_lsn_close,
            destroy: api.cg_lsn_destroy,
        };
        Ok(Self {
            object: RawObject { handle, calls, environment, callback_data: Some(callback_data) },
            _connection: Rc::clone(connection),
        })
    }
}

/// It never fails, since that would close the listener.
unsafe extern "C-unwind" fn callback(_: Handle, listener: Handle, message: *const Msg, user: *mut c_void) -> u32 {
    // SAFETY: `user` is the data that `RawListener::new` passed.
    let (Some(callback_data), false) = (unsafe { user.cast::<CallbackData>().as_ref() }, message.is_null()) else {
        return code::OK;
    };
    // SAFETY: both come from the library, for this call, and the inbox copies what it keeps.
    unsafe { callback_data.deliver(listener, message) };
    code::OK
}

/// # Safety
/// `start` is null, or has `length` bytes for as long as the result is used.
#[inline]
unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

impl CallbackData {
    /// # Safety
    /// `listener` is in its callback, and `message` is that callback's.
    #[inline]
    unsafe fn deliver(&self, listener: Handle, message: *const Msg) {
        let Self { id, ref inbox, .. } = *self;
        // SAFETY: the caller's promise; a message's type tells its struct, and each length its bytes.
        unsafe {
            // Only some types are sure to have set these fields.
            let data = || bytes((*message).data.cast(), (*message).data_size);
            match (*message).kind {
                kind::STREAM_DATA => {
                    let full = &*message.cast::<StreamDataMsg>();
                    let data = data();
                    let nulls = bytes(full.nulls, full.num_nulls);
                    let row = || Event::Row(Row { table: full.msg_index, rev: full.rev, data, nulls });
                    inbox.deliver_made(|| SessionEvent::Message(id, Message::Stream(row())));
                }
                kind::TN_BEGIN => inbox.deliver_made(|| SessionEvent::Message(id, Message::Stream(Event::Begin))),
                kind::TN_COMMIT => inbox.deliver_made(|| SessionEvent::Message(id, Message::Stream(Event::Commit))),
                kind::DATA => {
                    let full = &*message.cast::<DataMsg>();
                    let reply = Data { table: full.msg_index, id: full.msg_id, user_id: full.user_id, bytes: data() };
                    inbox.deliver(SessionEvent::Message(id, Message::Data(reply)));
                }
                kind::P2MQ_TIMEOUT => {
                    inbox.deliver(SessionEvent::Message(id, Message::Timeout((*message.cast::<DataMsg>()).user_id)))
                }
                kind::OPEN => inbox.deliver(self.opened(listener)),
                other => match read_rare(other, data) {
                    Ok(None) => {}
                    Ok(Some(message)) => inbox.deliver(SessionEvent::Message(id, message)),
                    Err(cause) => inbox.deliver(self.stopped(cause)),
                },
            }
        }
    }

    #[cold]
    fn stopped(&self, cause: String) -> SessionEvent<'static> {
        SessionEvent::Stopped(
            self.id,
            Error::new(ErrorKind::Stream, cause).at(format_args!("stream {}", self.address)).into(),
        )
    }

    /// # Safety
    /// `listener` is in its OPEN callback.
    #[cold]
    unsafe fn opened(&self, listener: Handle) -> SessionEvent<'static> {
        if !self.has_scheme {
            return SessionEvent::Opened(self.id, Box::default());
        }
        let mut scheme = null();
        // SAFETY: the caller's promise.
        let code = unsafe { (self.environment.listening.cg_lsn_getscheme)(listener, &mut scheme) };
        if let Err(failure) = self.environment.check("cg_lsn_getscheme", code) {
            return self.stopped(failure.description);
        }
        // SAFETY: the library keeps its descriptors while the listener is open.
        match unsafe { Layout::from_raw(scheme) } {
            Ok(layout) => SessionEvent::Opened(self.id, layout.into()),
            Err(cause) => self.stopped(format!("the library's description of the scheme is invalid: {cause}")),
        }
    }
}

/// `None` for a type that means nothing to us.
fn read_rare<'a>(kind: u32, data: impl Fn() -> &'a [u8]) -> Result<Option<Message<'a>>, String> {
    let word = |at: usize| data().get(at..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
    let short = || format!("a message of type {kind:#x} came with only {} bytes", data().len());
    Ok(match kind {
        kind::CLOSE => Some(Message::Close(word(0).unwrap_or(reason::UNDEFINED))),
        kind::ONLINE => Some(Message::Stream(Event::Online)),
        kind::LIFENUM => Some(Message::Stream(Event::Life(word(0).ok_or_else(short)?, word(4).unwrap_or(0)))),
        kind::CLEARDELETED => {
            let rev = data().get(4..).and_then(<[u8]>::first_chunk).copied().map(i64::from_le_bytes);
            let (table, rev) = word(0).zip(rev).ok_or_else(short)?;
            Some(Message::Stream(Event::ClearDeleted(table as usize, rev)))
        }
        // Without a usable state, the revisions will do.
        kind::REPLSTATE => {
            let state = data().split(|&byte| byte == 0).next().and_then(|state| str::from_utf8(state).ok());
            state.filter(|state| !state.is_empty()).map(|state| Message::Stream(Event::State(state)))
        }
        _ => None,
    })
}
