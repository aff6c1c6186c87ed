//! Subscriptions, and the listeners that they share.

mod any_row;
mod builder;
mod fan_out;
mod handlers;
mod registry;
mod restore;
mod restored_rows;
pub mod resume;
mod skipped;
mod start;
mod store;
mod stream;
mod subscriber;
mod subscription;

pub use any_row::AnyRow;
pub use builder::SubscriptionBuilder;
pub use handlers::RowHandler;
pub(crate) use registry::Streams;
pub use start::Start;
pub use store::{Backing, StoredEntry, StreamStore};
pub use subscriber::ClearDeleted;
pub(crate) use subscriber::Subscriber;
pub use subscription::Subscription;
