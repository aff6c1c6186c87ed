//! The recording file. docs/recording.md has its format.

mod entry;
mod frame;
mod reader;
mod salvage;
mod scan;
mod subscription;
mod writer;

pub use entry::Entry;
pub use frame::Encoder;
pub use reader::{AtDamage, Input, Reader, is_recording, open_recording};
pub use scan::Gap;
pub(crate) use subscription::Subscription;
pub(crate) use writer::{Locked, Writer};
