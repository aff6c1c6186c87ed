//! `|STRING|X…`: a scheme as padded URL-safe base64 of zlib of XML.

#[cfg(feature = "recording")]
mod decode;
mod encode;

pub(crate) use encode::encode;

const PREFIX: &str = "|STRING|X";
