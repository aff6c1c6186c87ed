use std::ptr::{null, null_mut};
use std::rc::Rc;

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::{NEED_REPLY, Publishing};
use schemetool_runtime::cgate::{DataMsg, code};

use super::environment::{CallError, c_string};
use super::object::{Calls, RawConnection, RawObject};

/// The fields drop in this order, so the connection outlives the handle.
pub struct RawPublisher {
    pub object: RawObject,
    api: Publishing,
    _connection: Rc<RawConnection>,
}

/// A message to post.
pub struct Outgoing<'a> {
    /// What `key` is, such as an index.
    pub key_kind: u32,
    pub key: u64,
    pub data: &'a [u8],
    /// How much of the data must fit. The rest is padding.
    pub needed: usize,
    /// With one, a reply is asked for.
    pub user_id: Option<u32>,
}

pub enum PostFailure {
    /// The message has not left.
    NotSent(CallError),
    /// Nothing that we know of says that it has not.
    Unknown(CallError),
}

impl RawPublisher {
    pub fn new(connection: &Rc<RawConnection>, url: &str) -> Result<Self, CallError> {
        let environment = Rc::clone(&connection.0.environment);
        let api = environment.publishing()?;
        let url = c_string(url)?;
        let mut handle = null_mut();
        // SAFETY: the connection is alive, and both pointers outlive the call.
        environment.check("cg_pub_new", unsafe { (api.cg_pub_new)(connection.0.handle, url.as_ptr(), &mut handle) })?;
        let calls = Calls {
            open_name: "cg_pub_open",
            open: api.cg_pub_open,
            getstate: api.cg_pub_getstate,
            close: api.cg_pub_close,
            destroy: api.cg_pub_destroy,
        };
        Ok(Self {
            object: RawObject { handle, calls, environment, callback_data: None },
            api,
            _connection: Rc::clone(connection),
        })
    }

    pub fn layout(&self) -> Result<Layout, String> {
        let mut scheme = null();
        // SAFETY: the handle lives until `drop`.
        let code = unsafe { (self.api.cg_pub_getscheme)(self.object.handle, &mut scheme) };
        self.object.environment.check("cg_pub_getscheme", code).map_err(|failure| failure.description)?;
        // SAFETY: the library keeps its descriptors while the publisher is open, as it has just said that it is.
        unsafe { Layout::from_raw(scheme) }
            .map_err(|cause| format!("the library's description of the scheme is invalid: {cause}"))
    }

    #[inline]
    pub fn post(&self, outgoing: &Outgoing<'_>) -> Result<(), PostFailure> {
        let RawObject { handle, environment, .. } = &self.object;
        let mut message: *mut DataMsg = null_mut();
        // SAFETY: the handle lives until `drop`. The key's low half comes first, so it reads the same as 32 or 64 bits.
        let code = unsafe {
            (self.api.cg_pub_msgnew)(*handle, outgoing.key_kind, (&raw const outgoing.key).cast(), &mut message)
        };
        environment.check("cg_pub_msgnew", code).map_err(PostFailure::NotSent)?;
        // SAFETY: the library has just lent it.
        let posted = unsafe { fill(message, outgoing) }.map_err(PostFailure::NotSent).and_then(|()| {
            let flags = if outgoing.user_id.is_some() { NEED_REPLY } else { 0 };
            // SAFETY: as above.
            environment.check("cg_pub_post", unsafe { (self.api.cg_pub_post)(*handle, message, flags) }).map_err(
                |failure| match failure.code {
                    code::INCORRECT_STATE | code::INVALID_ARGUMENT | code::MORE => PostFailure::NotSent(failure),
                    _ => PostFailure::Unknown(failure),
                },
            )
        });
        // SAFETY: as above; it is not used again.
        unsafe { (self.api.cg_pub_msgfree)(*handle, message) };
        posted
    }
}

/// # Safety
/// `message` is null, or lent by `cg_pub_msgnew`.
#[inline]
unsafe fn fill(message: *mut DataMsg, outgoing: &Outgoing<'_>) -> Result<(), CallError> {
    // SAFETY: the caller's promise.
    let message = unsafe { message.as_mut() }.filter(|message| !message.head.data.is_null());
    let room = message.as_ref().map_or(0, |message| message.head.data_size);
    let Some(message) = message.filter(|_| room >= outgoing.needed) else {
        let description = format!("the library's message has {room} bytes, but {} are needed", outgoing.needed);
        return Err(CallError { code: code::BUFFER_TOO_SMALL, description });
    };
    let length = outgoing.data.len().min(room);
    let start = message.head.data.cast::<u8>();
    // SAFETY: the message has `room` bytes, which are not ours.
    unsafe {
        start.copy_from_nonoverlapping(outgoing.data.as_ptr(), length);
        start.add(length).write_bytes(0, room - length);
    }
    message.user_id = outgoing.user_id.unwrap_or(0) as usize;
    Ok(())
}
