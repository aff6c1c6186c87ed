//! Subscriptions, and the listeners that they share.

mod any_row;
mod audience;
mod backing;
mod builder;
mod handlers;
mod index;
mod listeners;
mod rebuild;
mod replica;
mod status;
mod subscriber;

pub use any_row::AnyRow;
pub use backing::{Backing, Journal, Past};
pub use builder::SubscriptionBuilder;
pub use index::FirstPart;
pub(crate) use listeners::Streams;
pub use replica::{Lookup, Replica};
pub use status::Subscription;
pub use subscriber::ClearDeleted;
pub(crate) use subscriber::Subscriber;
