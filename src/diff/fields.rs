//! Changes to the fields of one table.

use super::change::Impact;
use super::place::Place;
use super::remarks;
use super::renames::{self, Link, Successors};
use super::words::{counted, names, sentence};
use crate::{Field, Table};

pub(super) fn compare(old: &Table, new: &Table, place: &mut Place<'_>) {
    let diff = place.diff;
    let successors = successors(old, new, place);
    let successor = |field: &Field| successors.of(field.name()).map(|(now, _)| now);
    // A command is written whole, whichever of its fields the program sets.
    let is_used =
        |field: &Field| diff.used.takes_field(old.name(), field.name()) || (new.is_request() && !diff.is_client);
    let mut moved = 0;
    for (position, field) in old.fields().enumerate().filter(|(_, field)| is_used(field)) {
        let found = successors.of(field.name());
        report_rename(field, found, place);
        let Some((now, _)) = found else { continue };
        if field.field_type() != now.field_type() {
            let what = format!("changes type from {} to {}", field.field_type(), now.field_type());
            place.report_field(Impact::BreaksReaders, "type-changed", field.name(), &what);
        }
        if !diff.is_client {
            remarks::compare_fields((old, field), (new, now), place);
            // A field's position is its place in the NULL map.
            let has_moved = field.offset() != now.offset() || new.field_index(now.name()) != Some(position);
            moved += usize::from(has_moved);
        }
    }
    if diff.is_client {
        return;
    }
    let pairs: Vec<_> = old.fields().filter_map(|field| Some((field, successor(field)?))).collect();
    for (first, second) in swaps(&pairs).filter(|(first, second)| is_used(first) || is_used(second)) {
        let what = format!("and `{}` changed places", second.name());
        place.report_field(Impact::BreaksStructs, "fields-swapped", first.name(), &what);
    }
    let fresh = &successors.added;
    for field in fresh.iter().filter(|field| new.is_request() && field.default().is_none()) {
        let what = format!("({}) is added with no default, so the command must set it", field.field_type());
        place.report_field(Impact::BreaksReaders, "required-field-added", field.name(), &what);
    }
    let uses_whole = diff.used.takes_every_field(old.name()) || remarks::may_be_sent(new);
    if moved > 0 || old.size() != new.size() || (uses_whole && !fresh.is_empty()) {
        let message = describe_layout(old, new, moved, fresh, successor);
        if moved > 0 || uses_whole {
            place.report(Impact::BreaksStructs, "layout-changed", message);
        } else {
            let message = message + ". Your fields stay put, but a check of the size will fail";
            place.report(Impact::Notice, "size-changed", message);
        }
    }
}

fn successors<'a>(old: &'a Table, new: &'a Table, place: &mut Place<'_>) -> Successors<'a, Field> {
    let old_places = anchors(old, new);
    let new_places = anchors(new, old);
    let place_of = |table: &Table, places: &[_], field: &Field| table.field_index(field.name()).map(|at| places[at]);
    let score = |was: &Field, now: &Field| {
        rename_score(was, now, place_of(old, &old_places, was) == place_of(new, &new_places, now))
    };
    Successors::find(old.fields(), new.fields(), Field::name, place.told(Some([old.name(), new.name()])), score)
}

fn report_rename(field: &Field, found: Option<(&Field, Link)>, place: &mut Place<'_>) {
    let was = field.field_type();
    let (kind, what) = match found {
        Some((_, Link::SameName)) => return,
        Some((now, Link::Told)) => ("field-renamed", format!("is now `{}`", now.name())),
        Some((now, Link::Guessed)) => {
            ("field-removed", format!("({was}) is removed; perhaps it is now `{}` ({})", now.name(), now.field_type()))
        }
        None => ("field-removed", format!("({was}) is removed")),
    };
    place.report_field(Impact::BreaksReaders, kind, field.name(), &what).renamed_to =
        found.map(|(now, _)| now.name().into());
}

/// The old fields that each took the other's place among those that remain.
fn swaps<'a>(pairs: &[(&'a Field, &Field)]) -> impl Iterator<Item = (&'a Field, &'a Field)> {
    let mut new_order: Vec<_> = (0..pairs.len()).collect();
    new_order.sort_by_key(|&at| pairs[at].1.offset());
    (0..pairs.len()).filter_map(move |at| {
        let other = new_order[at];
        (at < other && new_order[other] == at).then(|| (pairs[at].0, pairs[other].0))
    })
}

/// For each field of `table`, the nearest earlier one that `other` has too, and how far back that is.
fn anchors<'a>(table: &'a Table, other: &Table) -> Vec<(&'a str, usize)> {
    let mut anchor = ("", 0);
    let mut next = |field: &'a Field| {
        anchor = if other.field(field.name()).is_some() { (field.name(), 0) } else { (anchor.0, anchor.1 + 1) };
        anchor
    };
    table.fields().map(&mut next).collect()
}

/// A like name needs the place or the type as well, unless it is very like. Another name needs both.
fn rename_score(was: &Field, now: &Field, same_place: bool) -> Option<usize> {
    let same_type = was.field_type() == now.field_type();
    let bonus = 20 * (usize::from(same_place) + usize::from(same_type));
    match renames::likeness(was.name(), now.name()) {
        Some(likeness) if bonus > 0 || likeness >= 70 => Some(100 + likeness + bonus),
        _ => (same_place && same_type && (was.is_text() || was.offset() == now.offset())).then_some(bonus),
    }
}

/// One line for the whole table, however many fields move. `successor` gives what an old field has
/// become, under its own name or another.
fn describe_layout<'a>(
    old: &Table,
    new: &'a Table,
    moved: usize,
    fresh: &[&Field],
    successor: impl Fn(&Field) -> Option<&'a Field>,
) -> String {
    let mut causes = Vec::new();
    let mut appended = None;
    for run in fresh.chunk_by(|a, b| new.field_index(a.name()).map(|at| at + 1) == new.field_index(b.name())) {
        let list = names(run.iter().map(|field| field.name()));
        if run[run.len() - 1].end() == new.unpadded_size() {
            appended = Some(format!("{list} added at the end"));
        } else {
            causes.push(format!("{list} inserted at {}", run[0].offset()));
        }
    }
    // These have lines of their own, so many of them are only counted.
    let group = |verb: &str, belongs: &dyn Fn(&Field) -> bool| match Vec::from_iter(
        old.fields().filter(|field| belongs(field)).map(Field::name),
    ) {
        none if none.is_empty() => None,
        few if few.len() <= 3 => Some(format!("{verb} {}", names(few))),
        many => Some(format!("{verb} {} fields", many.len())),
    };
    let shape = |field: &Field| (field.size(), field.field_type().align());
    causes.extend(group("removing", &|field| successor(field).is_none()));
    causes.extend(group("resizing", &|field| successor(field).is_some_and(|now| shape(now) != shape(field))));
    causes.extend((!old.fields().filter_map(&successor).is_sorted_by_key(Field::offset)).then(|| "reordering".into()));
    let effect = if moved > 0 {
        format!(" {} {}", if causes.len() == 1 { "moves" } else { "move" }, counted(moved, "field"))
    } else {
        String::new()
    };
    let resized =
        (old.size() != new.size()).then(|| format!("the size goes from {} to {} bytes", old.size(), new.size()));
    [(!causes.is_empty()).then(|| sentence(&causes) + &effect), appended, resized]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ")
}
