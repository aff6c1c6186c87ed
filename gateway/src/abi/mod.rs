//! What the gateway hands to C: handles, messages and schemes.

pub mod callback;
pub mod descriptors;
pub mod handles;
