use std::collections::HashSet;

use schemetool_runtime::Layout;
use schemetool_runtime::stream::{Event, RESTART};

use super::store::StoredEntry;
use super::subscriber::Subscriber;
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;

/// How much of the stored stream the replicas have.
#[derive(Default)]
enum Coverage {
    /// The store has shown nothing.
    #[default]
    Empty,
    /// Rows may be missing only from these tables.
    AllBut(HashSet<String>),
    /// Anything may be missing.
    Damaged,
}

/// The table names of the scheme that the next stored events have.
#[derive(Default)]
enum StoredScheme {
    #[default]
    None,
    Matching(Vec<String>),
    /// The replicas' types are not those of this scheme.
    Mismatched(Vec<String>),
}

impl StoredScheme {
    fn tables(&self) -> &[String] {
        match self {
            Self::None => &[],
            Self::Matching(tables) | Self::Mismatched(tables) => tables,
        }
    }
}

/// Rebuilds a subscriber's replicas. No handler of the stream runs: one that posts a command would post it again.
#[derive(Default)]
pub(super) struct Restore {
    scheme: StoredScheme,
    coverage: Coverage,
}

impl Restore {
    pub fn is_empty(&self) -> bool {
        matches!(self.coverage, Coverage::Empty)
    }

    /// Whether the replicas are as of the store's position, and lack nothing.
    pub fn is_whole(&self) -> bool {
        match &self.coverage {
            Coverage::Empty => true,
            Coverage::AllBut(incomplete) => incomplete.is_empty(),
            Coverage::Damaged => false,
        }
    }

    pub fn take<S>(
        &mut self,
        entry: StoredEntry<'_>,
        subscriber: &mut Subscriber<S>,
        runner: &mut HandlerRunner<'_, S>,
    ) {
        if self.is_empty() {
            self.coverage = Coverage::AllBut(HashSet::new());
        }
        let is_mismatched = matches!(self.scheme, StoredScheme::Mismatched(_));
        match entry {
            StoredEntry::Scheme(layout) => self.set_scheme(&layout, subscriber, runner),
            StoredEntry::Gap => {
                self.coverage = Coverage::Damaged;
                subscriber.update_replicas(SinkEvent::Reset, runner);
            }
            StoredEntry::Event(Event::Row(row)) if is_mismatched => self.update_incomplete(|incomplete, tables| {
                incomplete.insert(tables[row.table].clone());
            }),
            // All of it is committed, so it need not wait for its commit.
            StoredEntry::Event(Event::Row(row)) => {
                subscriber.stage_row(&row);
                subscriber.update_replicas(SinkEvent::Commit, runner);
            }
            StoredEntry::Event(Event::Online) if self.is_whole() && !is_mismatched => {
                subscriber.update_replicas(SinkEvent::Complete, runner)
            }
            StoredEntry::Event(event) => self.remove(&event, subscriber, runner),
        }
    }

    /// `update` gets the tables that may lack rows, and those of the current scheme.
    fn update_incomplete(&mut self, update: impl FnOnce(&mut HashSet<String>, &[String])) {
        if let Coverage::AllBut(incomplete) = &mut self.coverage {
            update(incomplete, self.scheme.tables());
        }
    }

    fn set_scheme<S>(&mut self, layout: &Layout, subscriber: &mut Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        let tables = layout.tables.iter().map(|table| table.name.clone()).collect();
        if subscriber.bind_replicas(layout).is_ok() {
            self.scheme = StoredScheme::Matching(tables);
        } else {
            self.update_incomplete(|incomplete, earlier| incomplete.extend(earlier.iter().cloned()));
            subscriber.update_replicas(SinkEvent::Reset, runner);
            self.scheme = StoredScheme::Mismatched(tables);
        }
        self.update_incomplete(|incomplete, tables| incomplete.retain(|table| tables.contains(table)));
    }

    fn remove<S>(&mut self, event: &Event<'_>, subscriber: &mut Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        if let Event::Life(..) = event {
            // Even one that keeps the rows sends everything again.
            subscriber.update_replicas(SinkEvent::Incomplete, runner);
        }
        let Some(removal) = event.removal() else { return };
        let Some(table) = removal.table else {
            self.update_incomplete(|incomplete, _| incomplete.clear());
            return subscriber.update_replicas(SinkEvent::Reset, runner);
        };
        subscriber.stage_removal(table, removal);
        subscriber.update_replicas(SinkEvent::Commit, runner);
        if removal.below == RESTART {
            self.update_incomplete(|incomplete, tables| _ = incomplete.remove(&tables[table]));
            // A fresh start looks the same, and its snapshot may have been cut short.
            subscriber.update_replicas(SinkEvent::Incomplete, runner);
        }
    }
}
