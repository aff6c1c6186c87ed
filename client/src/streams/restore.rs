use std::collections::HashSet;

use schemetool_runtime::stream::{Event, RESTART};

use super::store::Past;
use super::subscriber::Subscriber;
use crate::handlers::Context;
use crate::replica::sink::Update;

/// Rebuilds a subscriber's replicas. No handler runs: one that posts a command would post it again.
#[derive(Default)]
pub(super) struct Rebuild {
    tables: Vec<String>,
    /// Whether the replicas' types are not those of the current scheme.
    is_blind: bool,
    /// The tables of which rows may be missing.
    unknown: HashSet<String>,
    has_gaps: bool,
    /// Whether anything has come.
    pub has_started: bool,
}

impl Rebuild {
    /// Whether the replicas are as of the journal's position, and lack nothing.
    pub fn is_whole(&self) -> bool {
        self.unknown.is_empty() && !self.has_gaps
    }

    pub fn take<S>(&mut self, past: Past<'_>, subscriber: &mut Subscriber<S>, context: &mut Context<'_, S>) {
        self.has_started = true;
        match past {
            Past::Scheme(layout) => {
                let tables: Vec<_> = layout.tables.iter().map(|table| table.name.clone()).collect();
                self.is_blind = subscriber.bind_replicas(&layout).is_err();
                if self.is_blind {
                    self.lose_all(subscriber, context);
                }
                self.unknown.retain(|table| tables.contains(table));
                self.tables = tables;
            }
            Past::Gap => {
                self.has_gaps = true;
                self.lose_all(subscriber, context);
            }
            Past::Event(Event::Row(row)) if self.is_blind => _ = self.unknown.insert(self.tables[row.table].clone()),
            // All of it is committed, so it need not wait for its commit.
            Past::Event(Event::Row(row)) => {
                subscriber.stage_row(&row);
                subscriber.update_replicas(Update::Commit, context);
            }
            Past::Event(Event::Online) if self.is_whole() && !self.is_blind => {
                subscriber.update_replicas(Update::Complete, context)
            }
            Past::Event(event) => self.remove(&event, subscriber, context),
        }
    }

    fn remove<S>(&mut self, event: &Event<'_>, subscriber: &mut Subscriber<S>, context: &mut Context<'_, S>) {
        let Some(removal) = event.removal() else { return };
        let Some(table) = removal.table else {
            self.unknown.clear();
            return subscriber.update_replicas(Update::Reset, context);
        };
        subscriber.stage_removal(table, removal);
        subscriber.update_replicas(Update::Commit, context);
        if removal.below == RESTART {
            self.unknown.remove(&self.tables[table]);
            // A fresh start looks the same, and its snapshot may have been cut short.
            subscriber.update_replicas(Update::Incomplete, context);
        }
    }

    fn lose_all<S>(&mut self, subscriber: &mut Subscriber<S>, context: &mut Context<'_, S>) {
        self.unknown.extend(self.tables.iter().cloned());
        subscriber.update_replicas(Update::Reset, context);
    }
}
