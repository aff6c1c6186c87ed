//! Finding the calls that the library forbids.

pub mod rules;
pub mod threads;
