//! Changes that move no byte: defaults, replies, indices and hints.

use indexmap::{IndexMap, IndexSet};
use schemetool_model::internal::{default_item, index_value};

use super::change::Impact;
use super::place::Place;
use super::words::{names, sentence};
use crate::{Field, Hint, Index, Scheme, Table};

fn from_to(was: Option<String>, now: Option<String>) -> Option<String> {
    match (was, now) {
        (Some(was), Some(now)) if was != now => Some(format!("changes from {was} to {now}")),
        (Some(was), None) => Some(format!("is removed; it was {was}")),
        (None, Some(now)) => Some(format!("is added: {now}")),
        _ => None,
    }
}

/// Old command files mark no request, so any message that is no reply and no row may be one.
pub(super) fn may_be_sent(table: &Table) -> bool {
    table.is_request() || (table.msg_id().is_some() && !table.is_reply() && !table.is_replicated())
}

fn is_nullable(table: &Table, field: &Field) -> bool {
    let lists = table.hints().iter().filter(|hint| hint.key() == "nullable");
    lists.flat_map(|hint| hint.value().split(',')).any(|name| name.trim() == field.name())
}

pub(super) fn compare_fields(
    (old_table, old): (&Table, &Field),
    (new_table, new): (&Table, &Field),
    place: &mut Place<'_>,
) {
    if let Some(mut what) = from_to(old.default().map(default_item), new.default().map(default_item)) {
        let is_now_required = may_be_sent(new_table) && new.default().is_none();
        what += if is_now_required { ", and now the command must set it" } else { "" };
        let impact = if is_now_required { Impact::BreaksReaders } else { Impact::Notice };
        let change = place.report(impact, "default-changed", format!("the default of `{}` {what}", old.name()));
        change.field = Some(old.name().into());
        change.changes_commands = may_be_sent(new_table);
    }
    if is_nullable(new_table, new) && !is_nullable(old_table, old) {
        place.report_field(Impact::BreaksReaders, "field-nullable", old.name(), "can now be NULL");
    }
    if old.third() != new.third() {
        place.report_field(
            Impact::Notice,
            "hint-changed",
            old.name(),
            &format!("has the third item {:?}", new.third()),
        );
    }
}

/// Compiled code can decode only the answers that were listed, and waits for one only if any was.
pub(super) fn compare_replies(
    (old_scheme, old): (&Scheme, &Table),
    (new_scheme, new): (&Scheme, &Table),
    place: &mut Place<'_>,
) {
    if !(old.is_request() && old_scheme.lists_replies() && new_scheme.lists_replies()) {
        return;
    }
    let known: IndexSet<_> = old.replies().collect();
    let describe = |id: u32| match new_scheme.tables().find(|table| table.msg_id() == Some(id)) {
        Some(table) => format!("`{}` (message id {id})", table.name()),
        None => format!("message id {id}"),
    };
    let unknown: Vec<_> = new.replies().filter(|id| !known.contains(id)).map(describe).collect();
    let message = match (&unknown[..], new.replies().next()) {
        ([_, ..], _) => format!("it can now be answered by {}, which old code cannot decode", sentence(&unknown)),
        ([], None) if !known.is_empty() => "it is no longer answered, so old code waits in vain".into(),
        _ => return,
    };
    place.report(Impact::BreaksReaders, "replies-changed", message);
}

pub(super) fn compare_tables(old: &Table, new: &Table, place: &mut Place<'_>) {
    compare_hints(old.hints(), new.hints(), may_be_sent(old) || may_be_sent(new), place);
    let used = &place.diff.used;
    let is_used = |index: &&Index| index.fields().iter().all(|field| used.takes_field(old.name(), field.name()));
    let spelt = |table: &Table| {
        table.indices().iter().filter(is_used).map(|index| index_value(index, table)).collect::<IndexSet<_>>()
    };
    let was = spelt(old);
    let now = spelt(new);
    let unnamed = |indices: &IndexSet<String>| {
        Vec::from_iter(indices.iter().map(|index| index.split_once(',').unwrap_or_default().1.to_owned()))
    };
    let only_in = |one: &IndexSet<String>, other, verb| {
        Some(names(one.difference(other).map(String::as_str)))
            .filter(|list| !list.is_empty())
            .map(|list| format!("{verb} {list}"))
    };
    let message = if was.iter().eq(&now) {
        return;
    } else if unnamed(&was) == unnamed(&now) {
        "indices are renamed".into()
    } else if was == now {
        "the indices are in a new order; the first is the primary key".into()
    } else {
        format!(
            "indices change: {}",
            Vec::from_iter(only_in(&was, &now, "without").into_iter().chain(only_in(&now, &was, "with"))).join("; ")
        )
    };
    place.report(Impact::Notice, "indices-changed", message);
}

/// The order of different keys means nothing, so it is not compared.
pub(super) fn compare_hints(old: &[Hint], new: &[Hint], is_command: bool, place: &mut Place<'_>) {
    let mut by_key = IndexMap::<_, [Vec<&str>; 2]>::new();
    for (side, hints) in [old, new].into_iter().enumerate() {
        hints.iter().for_each(|hint| by_key.entry(hint.key()).or_default()[side].push(hint.value()));
    }
    for (key, sides) in by_key {
        let [was, now] = sides.map(|values| (!values.is_empty()).then(|| names(values)));
        if let Some(what) = from_to(was, now).filter(|_| !place.has_told_of(key)) {
            // The library may act on a command's hints, as it does on `LocalTimeField`.
            let change = place.report(Impact::Notice, "hint-changed", format!("`{key}` {what}"));
            change.changes_commands = is_command && !matches!(key, "replies" | "reply");
        }
    }
}
