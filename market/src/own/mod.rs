//! One account's side of one instrument, as a trader knows it from replies and rows.
//!
//! Time is counted in ticks, which the trader gives each second while the order log is online.

mod ledger;
mod orders;
mod plan;
mod shown;
mod tracked;

pub use ledger::{Ledger, OwnFill};
pub use orders::{Answer, Notice, OwnOrders, OwnRow, Want};
pub use plan::{Plan, Room, Task};
pub use tracked::{Pending, Request, Resting, Role, Stage, Target, Tracked, Wish};
