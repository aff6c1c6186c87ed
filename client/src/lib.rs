// # A map of the source
//
// Each part imports only those below it.
//
// asynchronous/  the client on a thread of its own (worker.rs), with futures and streams (channel.rs)
// builder.rs     `Builder`: the connection's settings
// client.rs      `Client`: `poll`, `poll_until`, `run_to_end`, `call` and `close`
// event_loop/    one turn, and the next deadline (mod.rs); which stream or publisher gets an event (dispatch.rs);
//                when a backtest is over (to_end.rs), and its inner loop (free_run.rs)
// handle.rs      `Handle`: what a handler can ask for
// commands/      publishers: settings (builder.rs), `post` (publisher.rs), the queue and reply timeouts (requests.rs),
//                rate limit and penalty (rate_limit.rs), heartbeat and outcomes (driver.rs),
//                the replies of flood control and of a system error (reply.rs)
// streams/       subscriptions: settings (builder.rs), shared listeners and snapshot timeouts (registry.rs), one
//                listener (stream.rs), a store (store.rs) and replicas rebuilt from it (restore.rs), where a stream
//                starts (start.rs) and the tables that it then lacks (skipped.rs), `on_restored` (restored_rows.rs)
//   resume/      where a stream resumes, and the wait for ONLINE in a new life (tracker.rs); its states, and what
//                follows a refused position (state.rs); each event (events.rs); stored rows that a resumed stream
//                repeats (duplicates.rs)
// replica/       a table's current rows (mod.rs), by a user's key (index.rs), changed at each commit (sink.rs)
// handlers/      runs a handler and keeps its error or panic (mod.rs); timers (timers.rs); handlers' requests (queue.rs)
// session/       keeps things open, and does all waiting (mod.rs): routers, their pause and timeout (connection.rs),
//                the pause of a listener or publisher (retry.rs), publishers' head start (publisher.rs), `p2sys` (login.rs)
// ffi/           the C library behind owned handles, and all `unsafe`; where the library is looked for (locate.rs)
// event.rs       what a session reports
// status.rs      whether a subscription, or a set of streams, is online
// clock.rs       the only place that reads the real clock or sleeps; a virtual clock plugs in here
// error.rs       `Error`
//
// # The way of one row
//
// 1. `Client::poll` (client.rs) turns the loop (event_loop/mod.rs), whose session calls `cg_conn_process` (session/mod.rs).
// 2. The library calls back (ffi/listener.rs). The row goes through ffi/inbox.rs and event_loop/dispatch.rs to its
//    stream (streams/stream.rs). It is not copied, unless an error of a handler makes it wait.
// 3. streams/resume/events.rs drops it if it was committed before, and otherwise notes the new position.
// 4. The store, if there is one, writes it. streams/fan_out.rs checks its size, and keeps it from the handlers
//    if they had it before a break cut its transaction.
// 5. streams/subscriber.rs stages it for replicas (replica/sink.rs), and runs its table's handlers (streams/handlers.rs).
//
// # The way of one command
//
// 1. `Publisher::post` (commands/publisher.rs) gives it to commands/requests.rs, which asks commands/rate_limit.rs,
//    and then sends, queues or refuses it.
// 2. ffi/publisher.rs posts it, with an id under which commands/requests.rs keeps its handler.
// 3. The reply comes as a row does, up to event_loop/dispatch.rs. commands/driver.rs then runs the handler.
// 4. If no reply comes, the library reports a timeout. If it does not, commands/requests.rs gives up a second later.

//! A safe client for the Moscow Exchange's Plaza-2 CGate library. It receives streams, sends commands, and
//! reconnects after a failure.
//!
//! The manual is in `docs/client.md`, in the project's repository and in the package of the crate `schemetool`.
//!
//! **The client has not been tested with the exchange's own library**, only with substitutes for that library.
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
//!     .on_live(|count: &mut u64, quote: &Quote| {
//!         *count += 1;
//!         Ok(println!("quote {}", quote.id()))
//!     })
//!     .open()?;
//! let mut count = 0;
//! while count < 100 {
//!     client.poll(&mut count, Duration::from_millis(10))?;
//! }
//! client.close(&mut count)?;
//! # Ok::<(), schemetool_client::Error>(())
//! ```
//!
//! Items that are hidden from this documentation are meant for the other crates of this project, and may change.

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
pub use streams::{AnyRow, Backing, ClearDeleted, Start, Subscription, SubscriptionBuilder};

#[doc(hidden)]
pub mod internal {
    pub use crate::clock::{Clock, TimeSource};
    pub use crate::commands::{RawOutcome, SharedCallback};
    pub use crate::error::StoreError;
    pub use crate::event::{ListenerId, SessionEvent};
    pub use crate::ffi::{Embedded, FeedProgress, FreeRunEnd};
    pub use crate::session::settings::Settings;
    pub use crate::session::{Observer, Session};
    pub use crate::status::Status;
    pub use crate::streams::resume::duplicates::{DataEvent, StoredTail};
    pub use crate::streams::resume::{Change, ResumeTracker, StreamError};
    pub use crate::streams::{RowHandler, StoredEntry, StreamStore};
}
