//! Publishers, and the one outcome of each command.

mod builder;
mod driver;
mod failure;
mod publisher;
mod rate_limit;
mod reply;
mod requests;

pub use builder::PublisherBuilder;
pub(crate) use driver::{PublisherDriver, PublisherDrivers};
pub use failure::{Failure, MaybeExecuted, NotExecuted};
pub use publisher::Publisher;
pub use requests::{RawOutcome, SharedCallback};
