//! The offline gateway replaces the exchange's client library, so that you can test a program without an exchange
//! account. It opens no socket: streams and replies come from files, or from a simulated exchange.
//!
//! The gateway is a C library. It also runs inside a Rust program, as the type [`Gateway`].
//!
//! The manual is in `docs/gateway.md` and `docs/exchange.md`, in the project's repository and in the package of the
//! crate `schemetool`. The rest of this page is for those who change the gateway's code.
//!
//! # The map
//!
//! The code in each folder of this table uses only the folders that are listed below it.
//!
//! | folder | job |
//! | --- | --- |
//! | `api` | the public Rust types: [`Gateway`] and its [`Builder`] |
//! | `ffi` | the exported C functions. They check pointers, and call `objects/calls.rs` |
//! | `objects` | connections, listeners and publishers, and their states. `environment.rs` holds them all behind one lock, `delivery.rs` is `cg_conn_process`, `backtest.rs` lets a client move virtual time, and `free_run.rs` moves that time between the client's deadlines |
//! | `listeners` | the kinds of listener, behind the traits in `kind.rs`. A new kind is added in `listeners/mod.rs`. `replay` plays a log: where ONLINE comes, script rows, and what a seed varies |
//! | `services` | one file for each kind of publisher's URL, behind the trait in `kind.rs`. A new kind is added in `services/mod.rs` |
//! | `exchange` | what connections share: flood control, queues of replies, the commands sent, what scripts have done, and the seed. `trading.rs` puts the simulated exchange on the clock |
//! | `simulation` | the simulated exchange around the crate `schemetool-market`: `settings` reads `exchange.ini`, `history` reads the feeds, `run.rs` orders the steps, and `output` writes them as rows |
//! | `feeds` | the files, one log for each stream (`stream_log.rs`), where a listener resumes in it (`resume.rs`), and client schemes |
//! | `schedule` | the feeds' clock, which says what is due next. It is handed the real time, or runs in virtual time |
//! | `strict` | the calls that the library forbids |
//! | `abi` | the handles, messages and schemes that C sees. All `unsafe` is here and in `ffi` |
//!
//! Of the loose files, `time.rs` alone reads the real clock or sleeps. `options.rs` reads the environment variables,
//! and `url.rs` a URL. `spool.rs` keeps what grows all day in a temporary file.
//! Any part may use `error.rs` and `log.rs`. The rules of replication and the text of the
//! settings for resuming are in the runtime's module `stream`, which the client uses too.
//!
//! # The way of a row
//!
//! 1. `cg_lsn_open` reaches `listeners/repl.rs`, which takes a cursor into the stream's log.
//!    `feeds/resume.rs` turns the saved state or revisions into the place where that cursor starts.
//! 2. In `cg_conn_process`, `objects/delivery.rs` asks each listener when its next step is due, and
//!    `schedule/clock.rs` chooses the earliest.
//! 3. `listeners/replay/mod.rs` reads the entry, and `feeds/projection.rs` gives it the program's layout.
//! 4. The lock is released, and `abi/callback.rs` calls the program.
//!
//! # The way of a command
//!
//! 1. `cg_pub_post`, in `ffi/outgoing.rs`, checks that the message is one that was lent.
//! 2. `services/scripted.rs` logs it, applies flood control, and takes the reply and its delay from the service's table.
//! 3. `Clock::after`, in `schedule/clock.rs`, turns the delay into a due time. The reply waits for it in `exchange/reply_queue.rs`.
//! 4. `Clock::choose` releases it when the feeds' time gets there, or else the real time. The listener in
//!    `listeners/replies.rs` takes it, and it is delivered as a row is.
//!
//! On the simulated exchange, `services/trading.rs` takes a command to `FORTS_SRV` in step 2, unless the table answers it:
//!
//! 1. It queues a timeout, and `simulation/journal.rs` keeps the command until it reaches the matcher.
//! 2. When the clock gets there, `simulation/run.rs` has the market execute it, between the steps of history.
//! 3. `simulation/output` appends the step's rows to the log of each open stream.
//! 4. `exchange/trading.rs` puts the reply in place of the timeout.

mod abi;
mod api;
mod error;
mod exchange;
mod feeds;
mod ffi;
mod listeners;
mod log;
mod objects;
mod options;
mod schedule;
mod services;
mod simulation;
mod spool;
mod strict;
mod time;
mod url;

pub use api::{Builder, Gateway};
pub use exchange::sent::Sent;
