//! The library's objects: their states, and what each call does to them.

pub mod backtest;
pub mod calls;
mod connection;
mod delivery;
pub mod environment;
mod free_run;
mod listener;
mod next_steps;
mod publisher;
