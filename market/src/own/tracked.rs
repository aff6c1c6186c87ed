//! One order, from the wish for it to its end. A move keeps it, though the exchange gives it a new id.

use crate::order::OrderKind;
use crate::price::Price;
use crate::side::Side;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Quote,
    Plain,
    /// Of the same account, but placed by someone else.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub price: Price,
    pub size: i64,
}

/// What the order log says of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resting {
    pub id: i64,
    pub ext_id: i32,
    pub session: i32,
    pub price: Price,
    pub rest: i64,
    /// The part of that which the public book has. An iceberg hides the other.
    pub visible: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Add(Target),
    /// To another price, with what is left. That is no more than the target's size.
    Move(Target),
    /// With the target's size, whatever has traded meanwhile.
    Resize(Target),
    Cancel,
}

impl Request {
    pub fn target(self) -> Option<Target> {
        match self {
            Self::Add(target) | Self::Move(target) | Self::Resize(target) => Some(target),
            Self::Cancel => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The command with this number has no outcome yet.
    Sent(u32),
    /// The exchange has done it, and the log has yet to show that. With the new order's id, if there is one.
    Accepted(i64),
    /// It may have been done, or may yet be.
    InDoubt,
    /// The command with this number cancels whatever has its `ext_id`.
    Revoking(u32),
    /// It can no longer rest. The log has yet to show whether it traded.
    Revoked,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pending {
    pub request: Request,
    /// That of the order which it places. It is never used twice.
    pub ext_id: i32,
    pub stage: Stage,
}

/// What is to be sent for it, once nothing is pending. A quote's orders follow their quote instead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wish {
    Keep,
    Place(Target, OrderKind),
    /// With what it has left by then.
    Move(Target),
    Resize(Target),
    Cancel,
}

#[derive(Clone, Debug)]
pub struct Tracked {
    /// Among its instrument's orders.
    pub key: u64,
    pub side: Side,
    pub role: Role,
    pub resting: Option<Resting>,
    pub pending: Option<Pending>,
    pub wish: Wish,
    /// Ticks since its stage began, and since its wish was made.
    pub(super) stage_age: u8,
    pub(super) wish_age: u8,
    /// Ticks for which no cancel is sent, after one was refused.
    pub(super) pause: u8,
}

impl Tracked {
    #[inline]
    pub fn rest(&self) -> i64 {
        self.resting.map_or(0, |resting| resting.rest)
    }

    /// What is on its way to the book.
    #[inline]
    pub fn target(&self) -> Option<Target> {
        match (self.pending, self.wish) {
            (Some(pending), _) => pending.request.target(),
            (None, Wish::Place(target, _)) => Some(target),
            (None, _) => None,
        }
    }

    /// Whether it has this size, and no command in flight gives it another.
    pub fn has_size(&self, size: i64) -> bool {
        match (self.pending.map(|pending| pending.request), self.resting) {
            (Some(Request::Resize(target)), _) => target.size == size,
            (_, Some(resting)) => resting.rest == size,
            (_, None) => self.target().is_some_and(|target| target.size == size),
        }
    }

    /// The most contracts that may yet trade.
    #[inline]
    pub fn exposure(&self) -> i64 {
        match (self.pending.map(|pending| pending.request), self.resting) {
            (Some(Request::Move(_)), Some(resting)) => resting.rest,
            _ => self.rest() + self.target().map_or(0, |target| target.size),
        }
    }

    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.resting.is_none() && self.pending.is_none() && !matches!(self.wish, Wish::Place(..))
    }

    pub(super) fn set_stage(&mut self, stage: Stage) {
        self.stage_age = 0;
        if let Some(pending) = &mut self.pending {
            pending.stage = stage;
        }
    }

    /// It is gone at the exchange. It counts until the log says how, since it may have traded.
    pub(super) fn await_end(&mut self) {
        self.pending = self.resting.map(|_| Pending { request: Request::Cancel, ext_id: 0, stage: Stage::Accepted(0) });
        self.stage_age = 0;
    }
}
