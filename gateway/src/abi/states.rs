//! The states of an object, and why one closes.

use schemetool_runtime::cgate::{reason, state};

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum ObjectState {
    Closed = state::CLOSED,
    Error = state::ERROR,
    Opening = state::OPENING,
    Active = state::ACTIVE,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CloseCause {
    /// The program closed it, or its callback returned an error.
    User,
    Destroyed,
    SnapshotDone,
    PublisherDestroyed,
    /// `cg_conn_process` was not called in time.
    Neglected,
    /// The connection broke, or the feed cannot go on.
    Failure,
}

impl CloseCause {
    /// The data of CLOSE.
    pub fn reason(self) -> u32 {
        match self {
            Self::User => reason::USER,
            Self::Destroyed => reason::DONE,
            Self::SnapshotDone => reason::SNAPSHOT_DONE,
            Self::PublisherDestroyed => reason::UNDEFINED,
            Self::Neglected | Self::Failure => reason::ERROR,
        }
    }

    /// The state in which it leaves an object that was open.
    pub fn end_state(self) -> ObjectState {
        if self == Self::Failure { ObjectState::Error } else { ObjectState::Closed }
    }
}
