use std::collections::HashSet;

use schemetool_runtime::stream::{Event, RESTART};

use super::store::StoredEntry;
use super::subscriber::Subscriber;
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;

/// Rebuilds a subscriber's replicas. No handler runs: one that posts a command would post it again.
#[derive(Default)]
pub(super) struct Restore {
    tables: Vec<String>,
    /// Whether the replicas' types are not those of the current scheme.
    layout_mismatch: bool,
    /// The tables of which rows may be missing.
    unknown: HashSet<String>,
    has_gaps: bool,
    /// Whether anything has come.
    pub has_started: bool,
}

impl Restore {
    /// Whether the replicas are as of the store's position, and lack nothing.
    pub fn is_whole(&self) -> bool {
        self.unknown.is_empty() && !self.has_gaps
    }

    pub fn take<S>(
        &mut self,
        entry: StoredEntry<'_>,
        subscriber: &mut Subscriber<S>,
        runner: &mut HandlerRunner<'_, S>,
    ) {
        self.has_started = true;
        match entry {
            StoredEntry::Scheme(layout) => {
                let tables: Vec<_> = layout.tables.iter().map(|table| table.name.clone()).collect();
                self.layout_mismatch = subscriber.bind_replicas(&layout).is_err();
                if self.layout_mismatch {
                    self.lose_all(subscriber, runner);
                }
                self.unknown.retain(|table| tables.contains(table));
                self.tables = tables;
            }
            StoredEntry::Gap => {
                self.has_gaps = true;
                self.lose_all(subscriber, runner);
            }
            StoredEntry::Event(Event::Row(row)) if self.layout_mismatch => {
                _ = self.unknown.insert(self.tables[row.table].clone())
            }
            // All of it is committed, so it need not wait for its commit.
            StoredEntry::Event(Event::Row(row)) => {
                subscriber.stage_row(&row);
                subscriber.update_replicas(SinkEvent::Commit, runner);
            }
            StoredEntry::Event(Event::Online) if self.is_whole() && !self.layout_mismatch => {
                subscriber.update_replicas(SinkEvent::Complete, runner)
            }
            StoredEntry::Event(event) => self.remove(&event, subscriber, runner),
        }
    }

    fn remove<S>(&mut self, event: &Event<'_>, subscriber: &mut Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        let Some(removal) = event.removal() else { return };
        let Some(table) = removal.table else {
            self.unknown.clear();
            return subscriber.update_replicas(SinkEvent::Reset, runner);
        };
        subscriber.stage_removal(table, removal);
        subscriber.update_replicas(SinkEvent::Commit, runner);
        if removal.below == RESTART {
            self.unknown.remove(&self.tables[table]);
            // A fresh start looks the same, and its snapshot may have been cut short.
            subscriber.update_replicas(SinkEvent::Incomplete, runner);
        }
    }

    fn lose_all<S>(&mut self, subscriber: &mut Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        self.unknown.extend(self.tables.iter().cloned());
        subscriber.update_replicas(SinkEvent::Reset, runner);
    }
}
