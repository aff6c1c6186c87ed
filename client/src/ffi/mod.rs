//! The client library behind owned handles. All of this crate's `unsafe` is here.
//!
//! Each handle shares the one that it was made from, so they close in the library's order however
//! they are dropped, and a forgotten one only leaks. They hold raw pointers, and so stay on one thread.
#![allow(unsafe_code)]

mod deferred_drop;
mod environment;
mod inbox;
mod library;
mod listener;
mod locate;
mod object;
mod publisher;

pub(crate) use deferred_drop::{DeferredDrop, is_in_callback};
pub(crate) use environment::Environment;
pub(crate) use inbox::Inbox;
pub use library::{Embedded, FeedProgress, FreeRunEnd, Library};
pub(crate) use listener::RawListener;
pub(crate) use object::{RawConnection, RawObject};
pub(crate) use publisher::{Outgoing, PostFailure, RawPublisher};
