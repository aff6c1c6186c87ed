//! This crate keeps order books, matches orders and counts positions for SPECTRA, the Moscow Exchange's derivatives
//! market. It reads no file and no clock.
//!
//! The simulated exchange in `schemetool-gateway` and the crate `schemetool-trader` are built on this crate. To
//! write a strategy, start with `schemetool-trader`.
//!
//! Items that are hidden from this documentation are meant for the other crates of this project, and may change.

// A part uses only the parts below it.
//
// spectra/       the names of SPECTRA's streams, tables and fields, and its records bound by those names
// history/       order logs that no exchange wrote: a made-up market, and an estimate from price levels and deals
// market/        the exchange: matching.rs trades, commands.rs takes users' commands, rematch.rs takes history's
// own/           a trader's view of one instrument: its orders and what is in flight, what to send next, and its fills
// slots.rs       `orders_aggr`, written from a book and read into one; log_books.rs reads the order log
// book.rs        orders in their queues; depth.rs has only the volume of each price
// the rest       plain values: prices, instruments, orders, commands, positions, and what a step did

#[doc(hidden)]
pub mod book;
#[doc(hidden)]
pub mod command;
#[doc(hidden)]
pub mod depth;
#[doc(hidden)]
pub mod history;
#[doc(hidden)]
pub mod id_map;
#[doc(hidden)]
pub mod instrument;
mod ladder;
#[doc(hidden)]
pub mod log_books;
#[doc(hidden)]
pub mod market;
#[doc(hidden)]
pub mod order;
#[doc(hidden)]
pub mod own;
#[doc(hidden)]
pub mod position;
mod price;
#[doc(hidden)]
pub mod random;
mod side;
#[doc(hidden)]
pub mod slots;
#[doc(hidden)]
pub mod spectra;
#[doc(hidden)]
pub mod statistics;
#[doc(hidden)]
pub mod step;
#[doc(hidden)]
pub mod time;

pub use order::OrderKind;
pub use price::Price;
pub use side::Side;
