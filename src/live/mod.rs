//! Live streams, through the exchange's own client library.

mod fetch;
#[cfg(feature = "recording")]
mod record;
mod run;
mod settings;
mod watch;

#[cfg(feature = "recording")]
pub use record::{Recorded, Until};
pub use settings::Live;
pub use watch::Stage;
