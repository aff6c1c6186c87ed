//! What the gateway hands to C: handles, states, messages and schemes.

pub mod callback;
pub mod descriptors;
pub mod handles;
pub mod states;
