//! The C structs and constants of the exchange's client library, version 5.1 and later.
//!
//! Members have the names that they have in C. Lists are linked through `next`.
//! [`Layout::from_raw`](crate::Layout::from_raw) copies a scheme out of these structs.
#![allow(missing_docs)]

#[doc(hidden)]
pub mod api;
mod copy;
#[doc(hidden)]
pub mod url;

use core::ffi::{c_char, c_void};

pub use copy::DescriptorError;

/// What the library's functions return.
pub mod code {
    pub const OK: u32 = 0;
    pub const INTERNAL: u32 = 0x20000;
    pub const INVALID_ARGUMENT: u32 = INTERNAL + 1;
    pub const UNSUPPORTED: u32 = INTERNAL + 2;
    pub const TIMEOUT: u32 = INTERNAL + 3;
    pub const MORE: u32 = INTERNAL + 4;
    pub const INCORRECT_STATE: u32 = INTERNAL + 5;
    pub const DUPLICATE_ID: u32 = INTERNAL + 6;
    pub const BUFFER_TOO_SMALL: u32 = INTERNAL + 7;
    pub const OVERFLOW: u32 = INTERNAL + 8;
    pub const UNDERFLOW: u32 = INTERNAL + 9;
    pub const EOF: u32 = INTERNAL + 10;
}

/// The states of a connection, listener or publisher.
pub mod state {
    pub const CLOSED: u32 = 0;
    pub const ERROR: u32 = 1;
    pub const OPENING: u32 = 2;
    pub const ACTIVE: u32 = 3;
}

/// The values of [`Msg::kind`].
pub mod kind {
    pub const OPEN: u32 = 0x100;
    pub const CLOSE: u32 = 0x101;
    pub const DATA: u32 = 0x110;
    pub const STREAM_DATA: u32 = 0x120;
    pub const TN_BEGIN: u32 = 0x200;
    pub const TN_COMMIT: u32 = 0x210;
    pub const P2MQ_TIMEOUT: u32 = 0x1001;
    pub const LIFENUM: u32 = 0x1110;
    pub const CLEARDELETED: u32 = 0x1111;
    pub const ONLINE: u32 = 0x1112;
    pub const REPLSTATE: u32 = 0x1115;
}

/// The data of a CLOSE message.
pub mod reason {
    pub const UNDEFINED: u32 = 0;
    pub const USER: u32 = 1;
    pub const ERROR: u32 = 2;
    pub const DONE: u32 = 3;
    pub const SNAPSHOT_DONE: u32 = 4;
}

/// The one known value of [`SchemeDesc::scheme_type`].
pub const BINARY_SCHEME: u32 = 1;

/// `cg_scheme_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct SchemeDesc {
    pub scheme_type: u32,
    pub features: u32,
    pub num_messages: usize,
    pub messages: *const MessageDesc,
    pub hints: *const ValuePair,
}

/// `cg_message_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct MessageDesc {
    pub next: *const Self,
    pub size: usize,
    pub num_fields: usize,
    pub fields: *const FieldDesc,
    /// Zero for none.
    pub id: u32,
    pub name: *const c_char,
    pub desc: *const c_char,
    pub hints: *const ValuePair,
    pub num_indices: usize,
    pub indices: *const IndexDesc,
    pub align: usize,
}

/// `cg_field_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct FieldDesc {
    pub next: *const Self,
    pub id: u32,
    pub name: *const c_char,
    pub desc: *const c_char,
    /// `type` in C.
    pub type_name: *const c_char,
    pub size: usize,
    pub offset: usize,
    /// Null, or `size` bytes.
    pub def_value: *const c_void,
    pub num_values: usize,
    /// A list of [`FieldValueDesc`].
    pub values: *const c_void,
    pub hints: *const ValuePair,
    pub max_count: usize,
    pub count_field: *const Self,
    pub type_msg: *const MessageDesc,
}

/// `cg_field_value_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct FieldValueDesc {
    pub next: *const Self,
    pub name: *const c_char,
    pub desc: *const c_char,
    /// Of the field's type.
    pub value: *const c_void,
    /// Null, or of the field's type.
    pub mask: *const c_void,
}

/// `cg_index_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct IndexDesc {
    pub next: *const Self,
    pub num_fields: usize,
    pub fields: *const IndexFieldDesc,
    pub name: *const c_char,
    pub desc: *const c_char,
    /// A unique index has the key `unique` here.
    pub hints: *const ValuePair,
}

/// `cg_indexfield_desc_t`
#[repr(C)]
#[derive(Debug)]
pub struct IndexFieldDesc {
    pub next: *const Self,
    pub field: *const FieldDesc,
    /// 1 for descending.
    pub sort_order: u32,
}

/// `cg_value_pair_t`
#[repr(C)]
#[derive(Debug)]
pub struct ValuePair {
    pub next: *const Self,
    pub key: *const c_char,
    /// May be null.
    pub value: *const c_char,
}

/// `cg_msg_t`, with which every message starts.
#[repr(C)]
#[derive(Debug)]
pub struct Msg {
    /// `type` in C.
    pub kind: u32,
    pub data_size: usize,
    pub data: *mut c_void,
    pub owner_id: i64,
}

/// `cg_msg_streamdata_t`, a message of [`kind::STREAM_DATA`].
#[repr(C)]
#[derive(Debug)]
pub struct StreamDataMsg {
    pub head: Msg,
    pub msg_index: usize,
    pub msg_id: u32,
    pub msg_name: *const c_char,
    pub rev: i64,
    pub num_nulls: usize,
    pub nulls: *const u8,
    pub user_id: u64,
}

/// `cg_msg_data_t`, a message of [`kind::DATA`] or [`kind::P2MQ_TIMEOUT`].
#[repr(C)]
#[derive(Debug)]
pub struct DataMsg {
    pub head: Msg,
    pub msg_index: usize,
    pub msg_id: u32,
    pub msg_name: *const c_char,
    /// In C, a union of a `uint32_t user_id` and a pointer.
    pub user_id: usize,
    pub addr: *const c_char,
    pub ref_msg: *const Self,
}
