//! What `schemetool-gateway` shares with recordings. It is not for users, and may change.

pub use crate::feed::{Reply, read_optional, replies, stream};
pub use crate::recording::event::{Event, RESTART, Row};
pub use crate::recording::frame::Encoder;
pub use crate::recording::json::JsonRecord;
pub use crate::recording::position::Position;
pub use crate::recording::reader::Reader;
