//! The product as its users meet it. One binary, since linking each file apart is slow.
#![cfg(feature = "cli")]

mod c;
mod cli;
mod consumers;
mod diagnostics;
mod golden;
mod interop;
mod live;
mod pascal;
mod random;
mod reading;
mod rust;
mod support;
