//! Follows one stream across its openings, so that no committed row is lost or doubled.
//!
//! It is a pure state machine: session events go in, and [`Change`]s come out. It calls no library and reads no clock.

pub mod duplicates;
mod events;
mod state;
#[cfg(test)]
mod tests;
mod tracker;

pub use tracker::{Change, ResumeTracker, StreamError};
