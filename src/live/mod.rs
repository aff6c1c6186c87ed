//! Live streams, through the exchange's own client library.

mod fetch;
mod listeners;
#[cfg(feature = "recording")]
mod record;
#[cfg(feature = "recording")]
mod recorders;
mod run;
mod settings;
mod supervisor;

#[cfg(feature = "recording")]
pub use record::{Recorded, Until};
pub use settings::Live;
pub use supervisor::Stage;
