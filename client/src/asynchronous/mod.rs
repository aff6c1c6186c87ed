//! The client on a thread of its own, with replies as futures and rows as streams. It works with any executor.
//!
//! ```no_run
//! # schemetool_runtime::doc_example!();
//! use schemetool_client::Client;
//! use schemetool_client::asynchronous::{AsyncClient, Update};
//!
//! # async fn example() -> Result<(), schemetool_client::Error> {
//! let client = AsyncClient::spawn(Client::builder().router("p2tcp://127.0.0.1:4001;app_name=robot"))?;
//! let mut quotes = client.subscribe("QUOTES").on(|quote: &Quote| *quote).open(10_000);
//! while let Some(update) = quotes.next().await {
//!     if let Update::Row(quote) = update? {
//!         println!("quote {}", quote.id());
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod channel;
mod client;
mod link_events;
mod panics;
mod publisher;
mod subscription;
mod worker;

pub use channel::Updates;
pub use client::AsyncClient;
pub use publisher::AsyncPublisher;
pub use subscription::{AsyncSubscriptionBuilder, Update};
