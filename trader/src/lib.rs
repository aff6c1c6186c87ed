//! The trader runs your strategy on the Moscow Exchange's derivatives market. The same code also runs on the
//! simulated exchange. The trader keeps track of the order books, your orders and your position, and it checks your
//! limits.
//!
//! The manual is in `docs/trader.md`, in the project's repository and in the package of the crate `schemetool`.
//!
//! **The trader has not been tested with the real exchange.** Try it on the exchange's test system first.
//!
//! ```no_run
//! use schemetool_client::Client;
//! use schemetool_trader::{Side, Trader};
//!
//! let client = Client::builder().router("p2tcp://127.0.0.1:4001;app_name=robot").open()?;
//! let mut trader = Trader::builder(client).account("A100001").state("state").max_position(20).open()?;
//! let si = trader.instrument("SiH4");
//! trader.on_change(si, move |_, market| {
//!     if let Some(bid) = market.book(si).without_own().best(Side::Buy) {
//!         market.quote(si, Side::Buy, bid.price, 5)?;
//!     }
//!     Ok(())
//! });
//! trader.run(&mut ())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A part uses only the parts below it.
//
// builder.rs     the settings; trader.rs has `run` and the orderly stop, and interrupt.rs Ctrl-C
// wiring.rs      the client's subscriptions, publisher and timers, which all end in the engine
// engine.rs      after each transaction: the strategy's handlers, and then the commands
// sender.rs      fills and posts commands, each after journal.rs has written it
// market.rs      what a strategy sees and asks for; views.rs and book.rs have its values
// state/         what the streams have said: rows.rs takes each row, and the rest keep a stream each
// limits.rs      the checks before an order
//
// The rules of one's own orders are in the module `own` of the crate `market`.

mod book;
mod builder;
mod engine;
mod error;
mod interrupt;
mod journal;
mod limits;
mod market;
mod sender;
mod state;
mod trader;
mod views;
mod wiring;

pub use book::{Book, Level};
pub use builder::Builder;
pub use error::{Error, ErrorKind, Rejection};
pub use market::Market;
pub use schemetool_market::{OrderKind, Price, Side};
pub use state::Books;
pub use trader::{Ending, Trader};
pub use views::{Event, Fill, Instrument, Order, OrderId, OrderState, Position, Specification, TradingState};
