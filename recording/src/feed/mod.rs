//! The offline gateway's tables of canned rows and replies.

mod cell;
mod directive;
mod lines;
mod number;
mod replies;
mod sheet;
mod stream;

pub use cell::arrival as parse_time;
pub use directive::duration as parse_duration;
pub use lines::Text;
pub use replies::{Answer, Execution, Replies};
pub use stream::{Action, Feed, ScriptStep};
#[cfg(feature = "import")]
pub(crate) use {lines::TableText, stream::record_table};
