//! The states of a [`ResumeTracker`](super::ResumeTracker).

use std::time::Instant;

use schemetool_runtime::stream::{Event, Resume, Revisions};

pub enum ListenerState {
    Closed {
        next: ResumeStrategy,
        cause: CloseCause,
    },
    /// It was told to open, and OPEN has not come.
    Opening {
        strategy: ResumeStrategy,
        overlap: Overlap,
    },
    /// It has opened with no position, and has not yet shown its life.
    Probing,
    Open {
        /// Rows up to these revisions are left out. It has an entry for each table of the scheme.
        known: Revisions,
        progress: Progress,
        transaction: Transaction,
    },
    /// A probe has found the saved life, or an order book a new one. What still comes of this opening is ignored.
    Leaving,
}

impl ListenerState {
    pub fn open(committed: &Revisions, overlap: Overlap, progress: Progress) -> Self {
        let mut known = committed.clone();
        if overlap != Overlap::KnownRevisions {
            known.clear();
        }
        Self::Open { known, progress, transaction: Transaction::None }
    }

    /// How to open, if this opening ends now without a refusal.
    pub fn next_strategy(&self) -> ResumeStrategy {
        match *self {
            Self::Closed { next, .. } => next,
            Self::Opening { strategy, .. } => strategy,
            Self::Probing => ResumeStrategy::Probe,
            Self::Open { progress: Progress::GivenUp, .. } => ResumeStrategy::GivenUp,
            Self::Open { .. } => ResumeStrategy::Saved,
            Self::Leaving => ResumeStrategy::SavedAgain,
        }
    }

    #[inline]
    pub fn transaction(&self) -> Transaction {
        if let Self::Open { transaction, .. } = self { *transaction } else { Transaction::None }
    }

    #[inline]
    pub fn set_transaction(&mut self, new: Transaction) {
        if let Self::Open { transaction, .. } = self {
            *transaction = new;
        }
    }
}

/// What a listener gets of what it had, and of what it missed, when it opens again.
#[derive(Clone, Copy, PartialEq)]
pub enum Reopening {
    /// What it missed.
    Resumes,
    /// Everything anew, as an order book does.
    Resets,
    /// Neither.
    Skips,
}

/// Where an opening starts. The library shows a refused position and a stream that is not served
/// in the same way. So a position is given up only once the stream has opened without it.
#[derive(Clone, Copy, PartialEq)]
pub enum ResumeStrategy {
    /// At the saved state, or else the saved revisions.
    Saved,
    /// With no position, to learn the stream's life.
    Probe,
    /// The life is the saved one, so the stream may only have been away.
    SavedAgain,
    /// At the saved revisions, since the state is refused.
    Revisions,
    /// With no position and a reset. If even this is refused, the position was not the cause.
    Anew,
    /// The same, but the position is never tried again.
    GivenUp,
}

impl ResumeStrategy {
    /// What to try next, when an opening at `resume` was refused.
    pub fn after_refusal(self, resume: &Resume, saved_life: Option<u32>) -> Self {
        match (self, resume) {
            (Self::GivenUp, _) => Self::GivenUp,
            (_, Resume::Anew) => Self::Saved,
            (Self::Saved, _) => Self::Probe,
            (Self::SavedAgain, Resume::State(_)) if saved_life.is_some() => Self::Revisions,
            _ => Self::Anew,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CloseCause {
    /// It went down before OPEN.
    Refused,
    /// The library gave up on a snapshot.
    CutShort,
    /// It had sent its whole snapshot.
    AfterOnline,
    Other,
}

/// What an opening may send that the owner has had.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    None,
    /// Whether `rev.TABLE=N` sends N again is unconfirmed.
    KnownRevisions,
    /// Everything. The owner is told to reset once the stream answers.
    ResetDue,
}

#[derive(Clone, Copy)]
pub enum Progress {
    CatchingUp,
    Online,
    /// It was online, and a new life has had no ONLINE yet.
    NewLife {
        reopen_at: Option<Instant>,
    },
    /// It has said ONLINE, but rows are held back that may be repeats or may be new.
    Undecided {
        give_up_at: Option<Instant>,
    },
    /// They were held for too long.
    GivenUp,
}

impl Progress {
    pub fn after(self, event: &Event<'_>) -> Self {
        match (self, event) {
            (_, Event::Online) => Self::Online,
            (Self::Online, Event::Life(..)) => Self::NewLife { reopen_at: None },
            _ => self,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transaction {
    None,
    /// The stream began it.
    Stream,
    /// Our own, around rows that came outside any.
    Synthetic,
}
