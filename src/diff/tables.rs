//! Changes to a scheme's list of tables.

use super::change::{Change, Impact};
use super::place::Place;
use super::renames::{self, Link, Successors};
use super::words::{counted, names, sentence};
use super::{fields, remarks};
use crate::{Scheme, Table};

pub(super) fn compare(old: &Scheme, new: &Scheme, place: &mut Place<'_>) {
    let diff = place.diff;
    let successors = Successors::find(old.tables(), new.tables(), Table::name, place.told(None), rename_score);
    let mut moved = Vec::new();
    for table in old.tables().filter(|table| diff.used.takes_table(table.name())) {
        let mut place = place.in_table(table.name());
        let Some((now, link)) = successors.of(table.name()) else {
            place.report(Impact::BreaksReaders, "table-removed", "the table is removed".into());
            continue;
        };
        report_rename(now, link, &mut place);
        let first_change = place.changes.len();
        fields::compare(table, now, &mut place);
        // A command goes out under the id of the client's own scheme.
        if !diff.is_client || remarks::may_be_sent(table) {
            compare_ids(table, now, &mut place);
        }
        if !diff.is_client {
            remarks::compare_replies((old, table), (new, now), &mut place);
            remarks::compare_tables(table, now, &mut place);
            moved.extend((table.index() != now.index()).then_some((table, now)));
        }
        let changes_bytes = |change: &&mut Change| change.impact != Impact::Notice && change.kind != "replies-changed";
        for change in place.changes[first_change..].iter_mut().filter(changes_bytes) {
            change.changes_commands = remarks::may_be_sent(now);
        }
    }
    if !moved.is_empty() {
        let removed: Vec<_> = old.tables().filter(|was| successors.of(was.name()).is_none()).collect();
        place.report(Impact::BreaksStructs, "tables-moved", describe_moves(&moved, &removed, &successors.added));
    }
    for table in successors.added.iter().filter(|_| diff.wants_additions()) {
        let message = format!("the table is added, at index {}", table.index());
        place.in_table(table.name()).report(Impact::Notice, "table-added", message);
    }
    if !diff.is_client {
        remarks::compare_hints(old.hints(), new.hints(), false, place);
    }
}

fn report_rename(now: &Table, link: Link, place: &mut Place<'_>) {
    let (kind, message) = match link {
        Link::SameName => return,
        Link::Told => ("table-renamed", format!("the table is now `{}`", now.name())),
        Link::Guessed => {
            let id = now.msg_id().map(|id| format!(" (message id {id})")).unwrap_or_default();
            ("table-removed", format!("the table is removed; perhaps it is now `{}`{id}", now.name()))
        }
    };
    place.report(Impact::BreaksReaders, kind, message).renamed_to = Some(now.name().into());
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
    place.report(impact, "msgid-changed", message).changes_commands = remarks::may_be_sent(new);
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
    let reordered = (!moved.is_sorted_by_key(|(_, now)| now.index())).then(|| "reordering".to_owned());
    let causes = [
        cause(added, last(|(_, now)| now.index()), "inserted"),
        cause(removed, last(|(was, _)| was.index()), "removed"),
        reordered,
    ];
    let mut causes: Vec<_> = causes.into_iter().flatten().collect();
    if causes.is_empty() {
        causes.push("reordering".into());
    }
    let examples =
        moved.iter().take(SHOWN).map(|(was, now)| format!("`{}` from {} to {}", was.name(), was.index(), now.index()));
    let examples: Vec<_> = examples.chain((moved.len() > SHOWN).then(|| "…".into())).collect();
    let verb = if causes.len() == 1 && (causes[0] == "reordering" || causes[0].contains(" at index ")) {
        "moves"
    } else {
        "move"
    };
    format!("{} {verb} {}: {}", sentence(&causes), counted(moved.len(), "table"), examples.join(", "))
}
