//! The product as its users meet it. One binary, since linking each file apart is slow.
#![cfg(feature = "cli")]

mod build_systems;
mod c;
mod cli;
mod client;
mod comments;
mod consumers;
mod cpp;
mod csharp;
mod diagnostics;
mod dotnet;
mod drop_in;
mod export_options;
mod exports;
mod fuzzed;
mod gateway;
mod golden;
mod in_process;
mod interop;
mod java;
mod live;
mod mantissas;
mod one_market;
mod pascal;
mod python;
mod random;
mod reading;
mod record_folder;
mod recorder;
mod recording;
mod recording_errors;
mod released;
mod released_e926abe;
mod releases;
mod rust;
mod scenario;
mod scripts;
mod shared_values;
mod support;
mod targets;
mod templates;
mod values;
mod virtual_time;
mod watch;
#[cfg(windows)]
mod windows;
