//! The recording file. docs/recording.md has its format.

mod entry;
mod file_status;
mod folders;
mod frame;
mod identity;
mod locked;
mod reader;
mod salvage;
mod scan;
mod writer;

pub use entry::{Bytes, Entry, Shapes, decode, encode_event, shapes};
pub use folders::NewFolders;
pub use frame::Encoder;
pub use identity::ListenerIdentity;
pub(crate) use locked::Locked;
pub use reader::{AtDamage, Bookmark, EntryReader, Input, Survey, is_recording, open_recording};
pub use scan::Gap;
pub use writer::EntryWriter;
