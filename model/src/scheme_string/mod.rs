//! `|STRING|X…`: a scheme as padded URL-safe base64 of zlib of XML.

#[cfg(feature = "read-scheme-strings")]
mod decode;
mod encode;

const PREFIX: &str = "|STRING|X";
