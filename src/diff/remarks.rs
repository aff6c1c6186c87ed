//! Changes that move no byte: defaults, indices and hints.

use indexmap::{IndexMap, IndexSet};
use schemetool_model::internal::{default_item, index_value};

use super::{Impact, Place, names};
use crate::{Field, Hint, Index, Table};

fn from_to(was: Option<String>, now: Option<String>) -> Option<String> {
    match (was, now) {
        (Some(was), Some(now)) if was != now => Some(format!("changes from {was} to {now}")),
        (Some(was), None) => Some(format!("is removed; it was {was}")),
        (None, Some(now)) => Some(format!("is added: {now}")),
        _ => None,
    }
}

pub(super) fn compare_fields(old: &Field, new: &Field, place: &mut Place<'_>) {
    if let Some(what) = from_to(old.default().map(default_item), new.default().map(default_item)) {
        place.report(Impact::Notice, "default-changed", format!("the default of `{}` {what}", old.name())).field =
            Some(old.name().into());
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

pub(super) fn compare_tables(old: &Table, new: &Table, place: &mut Place<'_>) {
    compare_hints(old.hints(), new.hints(), place);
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
pub(super) fn compare_hints(old: &[Hint], new: &[Hint], place: &mut Place<'_>) {
    let mut by_key = IndexMap::<_, [Vec<&str>; 2]>::new();
    for (side, hints) in [old, new].into_iter().enumerate() {
        hints.iter().for_each(|hint| by_key.entry(hint.key()).or_default()[side].push(hint.value()));
    }
    for (key, sides) in by_key {
        let [was, now] = sides.map(|values| (!values.is_empty()).then(|| names(values)));
        if let Some(what) = from_to(was, now) {
            place.report(Impact::Notice, "hint-changed", format!("`{key}` {what}"));
        }
    }
}
