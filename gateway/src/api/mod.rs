//! The public Rust API.

pub mod gateway;
pub mod sent;
