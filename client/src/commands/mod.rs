//! Publishers, and the one outcome of each command.

mod builder;
mod desk;
mod failure;
mod pace;
mod publisher;
mod reply;
mod service;

pub use builder::PublisherBuilder;
pub use failure::{Failure, MaybeExecuted, NotExecuted};
pub use publisher::Publisher;
pub(crate) use service::{Service, Services};
