//! Live streams, through the exchange's own client library.

mod client;
mod event;
mod fetch;
mod locate;
#[cfg(feature = "recording")]
mod record;
#[cfg(feature = "recording")]
mod recorder;
mod session;
mod settings;
mod watch;

#[cfg(feature = "recording")]
pub use record::{Recorded, Until};
pub use settings::Live;
pub use watch::Stage;
