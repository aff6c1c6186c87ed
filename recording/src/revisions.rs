//! The rule that a table's revisions rise. A stream that resumes skips every row that breaks it.

use schemetool_model::{Scheme, Table};
use schemetool_runtime::stream::{Event, Position, Revisions, Row};

#[derive(Default)]
pub(crate) struct RevisionOrder {
    life: Option<u32>,
    /// With the open transaction.
    highest: Revisions,
}

impl RevisionOrder {
    pub fn after(position: &Position) -> Self {
        Self { life: position.life(), highest: position.revisions().clone() }
    }

    pub fn set_scheme(&mut self, scheme: &Scheme) {
        self.highest.set_tables(scheme.tables().map(Table::name));
    }

    /// What is wrong with the row's revision, if anything.
    #[inline]
    pub fn fault(&self, row: &Row<'_>, scheme: &Scheme) -> Option<String> {
        if !self.highest.covers(row) {
            return None;
        }
        let table = scheme.table_at(row.table)?.name();
        let (_, highest) = self.highest.iter().find(|&(name, _)| name == table)?;
        Some(format!("a row of `{table}` has the revision {}, which is not above {highest}", row.rev))
    }

    #[inline]
    pub fn pass(&mut self, event: &Event<'_>) {
        if let Event::Life(life, _) = *event
            && self.life.replace(life) == Some(life)
        {
            return;
        }
        self.highest.advance(event);
    }
}
