//! The public Rust API.

mod builder;
mod gateway;

pub use builder::Builder;
pub use gateway::Gateway;
