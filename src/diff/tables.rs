//! Changes to a scheme's list of tables.

use std::collections::HashSet;

use super::{Impact, Place, counted, fields, names, remarks, renames, sentence};
use crate::{Scheme, Table};

pub(super) fn compare(old: &Scheme, new: &Scheme, place: &mut Place<'_>) {
    let diff = place.diff;
    let removed: Vec<_> = old.tables().filter(|table| new.table(table.name()).is_none()).collect();
    let added: Vec<_> = new.tables().filter(|table| old.table(table.name()).is_none()).collect();
    let renames = renames::pair(&removed, &added, Table::name, rename_score);
    let mut moved = Vec::new();
    for table in old.tables().filter(|table| diff.used.takes_table(table.name())) {
        let mut place = place.in_table(table.name());
        let Some(now) = new.table(table.name()) else {
            let renamed_to = renames.get(table.name()).map(|table| table.name().to_owned());
            let guess = renames.get(table.name()).map_or_else(String::new, |now| {
                let id = now.msg_id().map(|id| format!(" (message id {id})")).unwrap_or_default();
                format!("; perhaps it is now `{}`{id}", now.name())
            });
            place.report(Impact::BreaksReaders, "table-removed", format!("the table is removed{guess}")).renamed_to =
                renamed_to;
            continue;
        };
        if !diff.is_client {
            compare_ids(table, now, &mut place);
            remarks::compare_tables(table, now, &mut place);
            moved.extend((table.index() != now.index()).then_some((table, now)));
        }
        fields::compare(table, now, &mut place);
    }
    if !moved.is_empty() {
        // A table that is renamed in its place moves nothing.
        let in_place =
            removed.iter().filter_map(|was| renames.get(was.name()).filter(|now| now.index() == was.index()));
        let in_place: HashSet<_> = in_place.map(|table| table.index()).collect();
        let [removed, added] = [&removed, &added]
            .map(|tables| Vec::from_iter(tables.iter().copied().filter(|table| !in_place.contains(&table.index()))));
        place.report(Impact::BreaksStructs, "tables-moved", describe_moves(&moved, &removed, &added));
    }
    if diff.wants_additions() {
        let guessed: HashSet<_> = renames.values().map(|table| table.name()).collect();
        for table in added.iter().filter(|table| !guessed.contains(table.name())) {
            place.in_table(table.name()).report(
                Impact::Notice,
                "table-added",
                format!("the table is added, at index {}", table.index()),
            );
        }
    }
    if !diff.is_client {
        remarks::compare_hints(old.hints(), new.hints(), place);
    }
}

/// Names alone mislead, as `FORTS_MSG101` and `FORTS_MSG181` do, so the fields or the id must agree too.
fn rename_score(old: &Table, new: &Table) -> Option<usize> {
    let shared = old.fields().filter(|field| new.field(field.name()).is_some()).count();
    let overlap = 100 * shared / old.fields().len().max(new.fields().len());
    let same_id = old.msg_id().is_some() && old.msg_id() == new.msg_id();
    let differs_in_digits =
        old.name().trim_end_matches(char::is_numeric) == new.name().trim_end_matches(char::is_numeric);
    let likeness = renames::likeness(old.name(), new.name()).filter(|_| !(differs_in_digits && old.msg_id().is_some()));
    let is_in_place = overlap == 100 && old.index() == new.index() && old.msg_id().is_none();
    (is_in_place || (overlap >= 40 && (same_id || likeness.is_some())))
        .then(|| overlap + likeness.unwrap_or(0) + 100 * usize::from(same_id))
}

fn compare_ids(old: &Table, new: &Table, place: &mut Place<'_>) {
    let (impact, message) = match (old.msg_id(), new.msg_id()) {
        (Some(was), Some(now)) if was != now => {
            (Impact::BreaksReaders, format!("the message id changes from {was} to {now}"))
        }
        (Some(was), None) => (Impact::BreaksReaders, format!("the message id {was} is removed")),
        (None, Some(now)) => (Impact::Notice, format!("it gains the message id {now}")),
        _ => return,
    };
    place.report(impact, "msgid-changed", message);
}

/// One line for all of them: the cause, and the first few as examples.
fn describe_moves(moved: &[(&Table, &Table)], removed: &[&Table], added: &[&Table]) -> String {
    const SHOWN: usize = 3;
    let last = |index: fn(&(&Table, &Table)) -> usize| moved.iter().map(index).max().unwrap_or(0);
    let cause = |tables: &[&Table], before: usize, verb: &str| match Vec::from_iter(
        tables.iter().filter(|table| table.index() < before),
    )[..]
    {
        [] => None,
        [only] => Some(format!("`{}` {verb} at index {}", only.name(), only.index())),
        ref few if few.len() <= SHOWN => Some(format!("{} {verb}", names(few.iter().map(|table| table.name())))),
        ref many => Some(format!("{} tables {verb}", many.len())),
    };
    let reordered = (!moved.is_sorted_by_key(|(_, now)| now.index())).then(|| "a new order".to_owned());
    let causes = [
        cause(added, last(|(_, now)| now.index()), "inserted"),
        cause(removed, last(|(was, _)| was.index()), "removed"),
        reordered,
    ];
    let mut causes: Vec<_> = causes.into_iter().flatten().collect();
    if causes.is_empty() {
        causes.push("a new order".into());
    }
    let examples =
        moved.iter().take(SHOWN).map(|(was, now)| format!("`{}` from {} to {}", was.name(), was.index(), now.index()));
    let examples: Vec<_> = examples.chain((moved.len() > SHOWN).then(|| "…".into())).collect();
    let verb = if causes.len() == 1 { "moves" } else { "move" };
    format!("{} {verb} {}: {}", sentence(&causes), counted(moved.len(), "table"), examples.join(", "))
}
