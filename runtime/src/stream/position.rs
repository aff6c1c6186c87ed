use alloc::string::String;

use super::event::{Event, RESTART};
use super::resume::Resume;
use super::revisions::Revisions;

/// How far a stream has come, as of its last commit.
#[derive(Clone, Debug, Default)]
pub struct Position {
    life: Option<u32>,
    /// The replication state, while nothing has come after it.
    state: Option<String>,
    committed: Revisions,
    /// The same, with the open transaction.
    pending: Revisions,
    in_transaction: bool,
}

impl Position {
    /// After these revisions of a life.
    #[must_use]
    pub fn after(life: u32, revisions: Revisions) -> Self {
        Self { life: Some(life), committed: revisions.clone(), pending: revisions, ..Self::default() }
    }

    /// Takes the tables of the scheme that the next events have. It drops an open transaction.
    pub fn set_tables<'a>(&mut self, tables: impl Iterator<Item = &'a str>) {
        self.committed.set_tables(tables);
        self.pending.clone_from(&self.committed);
        self.in_transaction = false;
    }

    /// Moves past an event, whose table is in the scheme.
    #[inline]
    pub fn apply(&mut self, event: &Event<'_>) {
        match *event {
            Event::Begin => self.in_transaction = true,
            Event::Commit => self.in_transaction = false,
            Event::Life(life, _) if self.life != Some(life) => self.life = Some(life),
            Event::Row(_) | Event::ClearDeleted(_, RESTART) => {}
            Event::State(state) => return self.state = Some(state.into()),
            _ => return,
        }
        self.pending.advance(event);
        if !self.in_transaction {
            self.committed.copy_from(&self.pending);
            self.state = None;
        }
    }

    /// Forgets the open transaction.
    pub fn abort(&mut self) {
        self.in_transaction = false;
        self.pending.copy_from(&self.committed);
    }

    /// Whether a transaction is open.
    #[must_use]
    #[inline]
    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    /// The life number, once one has come.
    #[must_use]
    pub fn life(&self) -> Option<u32> {
        self.life
    }

    /// The replication state, if nothing has come after it.
    #[must_use]
    pub fn state(&self) -> Option<&str> {
        self.state.as_deref()
    }

    /// The committed revisions.
    #[must_use]
    pub fn revisions(&self) -> &Revisions {
        &self.committed
    }

    /// Where the stream resumes: at its state, or else at its life and revisions.
    #[must_use]
    pub fn resume(&self) -> Resume {
        self.state.clone().map_or_else(|| self.resume_by_revisions(), Resume::State)
    }

    /// The same without the state. Revisions mean nothing without their life.
    #[must_use]
    pub fn resume_by_revisions(&self) -> Resume {
        self.life.map_or(Resume::Anew, |life| Resume::Revisions(Some(life), self.committed.by_name()))
    }
}
