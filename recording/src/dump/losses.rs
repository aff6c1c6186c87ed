//! Why a table of rows would not replay as its recording does.

use std::collections::{BTreeSet, HashMap};

use schemetool_model::{Diagnostic, Field, FieldType, Scheme, Table};
use schemetool_runtime::stream::{Event, Row};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    Online,
    Removals,
    RevisionsFall,
    RevisionsDiffer,
    Schemes,
    NoValue,
    Text,
    Size,
    Names,
    CommitNumbers,
}

impl Loss {
    fn describe(self) -> &'static str {
        match self {
            Self::Online => "it does not say where the snapshot ends",
            Self::Removals => "it keeps rows that a new life number or CLEARDELETED took away",
            Self::RevisionsFall => "a table's revisions do not rise, but in a feed they must rise",
            Self::RevisionsDiffer => "a row's revision is not its `replRev`",
            Self::Schemes => "the scheme changes, and a feed has only one scheme",
            Self::NoValue => "some bytes are not a valid value of their field's type",
            Self::Text => "some text has no room for its NUL, or is not valid in any encoding",
            Self::Size => "it is above a feed's limit of 64 MiB",
            Self::Names => "it has names of values, and a feed takes numbers",
            Self::CommitNumbers => "a feed has no column `rec:commit`",
        }
    }
}

/// The revisions of a table's printed rows.
#[derive(Clone, Copy, Default)]
struct Printed {
    lowest: Option<i64>,
    last: i64,
}

#[derive(Default)]
pub(super) struct Losses {
    found: BTreeSet<Loss>,
    /// The current scheme's tables, with the offset of `replRev`.
    tables: Vec<(Table, Option<usize>, Printed)>,
    /// Printed tables as earlier schemes had them.
    earlier: HashMap<String, (Table, Printed)>,
    is_online: bool,
}

impl Losses {
    pub fn add(&mut self, loss: Loss) {
        self.found.insert(loss);
    }

    pub fn scheme(&mut self, scheme: &Scheme) {
        let printed = self.tables.drain(..).filter(|(.., printed)| printed.lowest.is_some());
        self.earlier.extend(printed.map(|(table, _, printed)| (table.name().into(), (table, printed))));
        for table in scheme.tables() {
            let rev = table.field("replRev").filter(|field| field.field_type() == FieldType::Signed(8));
            let printed = self.earlier.get(table.name()).map(|&(_, printed)| printed).unwrap_or_default();
            self.tables.push((table.clone(), rev.map(Field::offset), printed));
        }
        if self
            .earlier
            .values()
            .any(|(old, _)| scheme.table(old.name()).is_none_or(|new| !new.fields().eq(old.fields())))
        {
            self.add(Loss::Schemes);
        }
    }

    /// An event that the table leaves out.
    pub fn event(&mut self, event: &Event<'_>) {
        self.is_online |= matches!(event, Event::Online);
        let Some(removal) = event.removal() else { return };
        let tables = removal.table.map_or(&self.tables[..], |table| &self.tables[table..=table]);
        if tables.iter().any(|(.., printed)| printed.lowest.is_some_and(|rev| removal.takes(rev))) {
            self.add(Loss::Removals);
        }
    }

    #[inline]
    pub fn printed(&mut self, row: &Row<'_>) {
        let (_, offset, printed) = &mut self.tables[row.table];
        let in_field = offset.and_then(|offset| row.data[offset..].first_chunk().copied()).map(i64::from_le_bytes);
        let as_loaded = in_field.unwrap_or(printed.last.saturating_add(1));
        let losses = [
            (Loss::Online, self.is_online),
            (Loss::RevisionsFall, as_loaded <= printed.last),
            (Loss::RevisionsDiffer, in_field.is_some_and(|rev| rev != row.rev)),
        ];
        *printed =
            Printed { lowest: Some(printed.lowest.map_or(row.rev, |lowest| lowest.min(row.rev))), last: as_loaded };
        self.found.extend(losses.into_iter().filter_map(|(loss, applies)| applies.then_some(loss)));
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let causes: Vec<_> = self.found.iter().map(|loss| loss.describe()).collect();
        let message = format!("as a feed, this table would not replay as it was recorded: {}", causes.join("; "));
        let help = "give the gateway the recording itself".to_owned();
        (!causes.is_empty()).then(|| Diagnostic::warning(message).with_help(help))
    }
}
