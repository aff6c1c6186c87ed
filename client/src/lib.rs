//! A safe client for the Moscow Exchange's Plaza-2 CGate library. docs/client.md is its manual.
//! It has met only stand-ins, never the exchange's own library.
//!
//! ```no_run
//! # schemetool_runtime::doc_example!();
//! use std::time::Duration;
//!
//! use schemetool_client::Client;
//!
//! let mut client = Client::<u64>::builder().router("p2tcp://127.0.0.1:4001;app_name=robot").open()?;
//! let _quotes = client
//!     .subscribe("QUOTES")
//!     .on(|count: &mut u64, quote: &Quote| {
//!         *count += 1;
//!         Ok(println!("quote {}", quote.id()))
//!     })
//!     .open()?;
//! let mut count = 0;
//! loop {
//!     client.poll(&mut count, Duration::from_millis(10))?;
//! }
//! # Ok::<(), schemetool_client::Error>(())
//! ```
//!
//! What is hidden from the documentation is for the other crates of this project, and may change.

#[cfg(feature = "async")]
pub mod asynchronous;
mod builder;
mod client;
mod clock;
mod commands;
mod error;
mod event;
mod event_loop;
mod ffi;
mod handle;
mod handlers;
mod replica;
mod session;
mod status;
mod streams;

pub use builder::Builder;
pub use client::Client;
pub use commands::{Failure, MaybeExecuted, NotExecuted, Publisher, PublisherBuilder};
pub use error::{Error, ErrorKind, HandlerResult};
pub use event::LinkEvent;
pub use ffi::Library;
pub use handle::Handle;
pub use handlers::timers::Timer;
pub use replica::{FirstPart, Lookup, Replica};
pub use streams::{AnyRow, Backing, ClearDeleted, Subscription, SubscriptionBuilder};

#[doc(hidden)]
pub mod internal {
    pub use crate::clock::{Clock, TimeSource};
    pub use crate::error::StoreError;
    pub use crate::event::{ListenerId, SessionEvent};
    pub use crate::ffi::Embedded;
    pub use crate::session::settings::Settings;
    pub use crate::session::{Observer, Session};
    pub use crate::streams::resume::duplicates::{DataEvent, StoredTail};
    pub use crate::streams::resume::{Change, ResumeTracker, StreamError};
    pub use crate::streams::{StoredEntry, StreamStore};
}
