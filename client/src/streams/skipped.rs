//! Which tables a listener has from their first row.

use schemetool_runtime::Layout;

use super::start::Start;

/// The tables whose replicas cannot be complete.
pub enum Skipped {
    /// It takes no snapshot.
    AllTables,
    /// It started after a revision of these.
    Tables(Vec<String>),
}

impl Skipped {
    pub fn by(start: &Start) -> Self {
        match start {
            Start::Snapshot | Start::Anew => Self::Tables(Vec::new()),
            Start::Online => Self::AllTables,
            Start::After { revisions, .. } => Self::Tables(
                revisions.iter().filter(|&(_, &revision)| revision > 0).map(|(table, _)| table.clone()).collect(),
            ),
        }
    }

    pub fn has(&self, table: &str) -> bool {
        match self {
            Self::AllTables => true,
            Self::Tables(tables) => tables.iter().any(|own| own == table),
        }
    }

    /// A table that was named, and is not in the scheme.
    pub fn unknown_in(&self, layout: &Layout) -> Option<&String> {
        let Self::Tables(tables) = self else { return None };
        tables.iter().find(|&name| layout.tables.iter().all(|table| table.name != *name))
    }

    /// These tables now come from their first row.
    pub fn restart(&mut self, has_restarted: impl Fn(&str) -> bool) {
        if let Self::Tables(tables) = self {
            tables.retain(|table| !has_restarted(table));
        }
    }
}
