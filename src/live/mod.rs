//! Live streams, through the exchange's own client library.

mod client;
mod event;
mod fetch;
mod locate;
mod session;
mod settings;
mod watch;

pub use settings::Live;
pub use watch::Stage;
