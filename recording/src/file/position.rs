use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_model::Scheme;

use super::event::{Event, RESTART};

/// How far a stream has come, as of its last commit.
#[derive(Debug, Default)]
pub struct Position {
    /// The current scheme.
    pub scheme: Option<Arc<Scheme>>,
    /// The life number.
    pub life: Option<u32>,
    /// The replication state, while nothing has come after it.
    pub state: Option<String>,
    /// For each table of the scheme: its highest revision, 0 after a restart, or none before any row.
    revisions: Vec<Option<i64>>,
    /// The same, with the open transaction.
    pending: Vec<Option<i64>>,
    in_transaction: bool,
}

impl Position {
    /// Moves past an event.
    #[inline]
    pub fn apply(&mut self, event: &Event<'_>) {
        match *event {
            Event::Row(row) => self.pending[row.table] = self.pending[row.table].max(Some(row.rev)),
            Event::Begin => self.in_transaction = true,
            Event::Commit => self.in_transaction = false,
            Event::ClearDeleted(table, RESTART) => self.pending[table] = Some(0),
            Event::LifeNum(life, _) if self.life != Some(life) => {
                self.life = Some(life);
                self.pending.fill(None);
            }
            Event::Scheme(ref scheme) => {
                let known = self.revisions();
                self.pending = scheme.tables().map(|table| known.get(table.name()).copied()).collect();
                self.scheme = Some(Arc::clone(scheme));
            }
            Event::State(state) => return self.state = Some(state.into()),
            _ => return,
        }
        if !self.in_transaction {
            self.revisions.clone_from(&self.pending);
            // A stream that reopens from a state tells its scheme first, and has not moved by that.
            self.state.take_if(|_| !matches!(event, Event::Scheme(_)));
        }
    }

    /// Forgets the open transaction.
    pub fn abort(&mut self) {
        self.in_transaction = false;
        self.pending.clone_from(&self.revisions);
    }

    /// Whether a transaction is open.
    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    /// The committed revision of each table that has one.
    pub fn revisions(&self) -> BTreeMap<&str, i64> {
        let tables = self.scheme.iter().flat_map(|scheme| scheme.tables());
        tables.zip(&self.revisions).filter_map(|(table, rev)| Some((table.name(), (*rev)?))).collect()
    }
}
