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
mod client;
mod commands;
mod context;
mod cursor;
mod deadline;
mod dispatch;
mod engine;
mod error;
mod ffi;
mod handle;
mod login;
mod requests;
mod session;
mod settings;
mod signal;
mod streams;
mod timers;

pub use client::{Builder, Client};
pub use commands::{Failure, MaybeExecuted, NotExecuted, Publisher, PublisherBuilder};
pub use error::{Error, ErrorKind, HandlerResult};
pub use ffi::Library;
pub use handle::Handle;
pub use signal::LinkEvent;
pub use streams::{AnyRow, Backing, ClearDeleted, FirstPart, Lookup, Replica, Subscription, SubscriptionBuilder};
pub use timers::Timer;

#[doc(hidden)]
pub mod internal {
    pub use crate::cursor::{Change, Cursor};
    pub use crate::ffi::Embedded;
    pub use crate::session::{Observer, Session};
    pub use crate::settings::Settings;
    pub use crate::signal::{Kept, ListenerId, Signal};
    pub use crate::streams::{Journal, Past};
}
