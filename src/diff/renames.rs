//! What each table or field has become: as the user tells it, or as we guess.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use schemetool_model::internal::{Quoted, typos};

use crate::{Diagnostic, Error};

/// A rename that the user knows of: of a table, or of a field in a table.
#[derive(Clone, Debug)]
pub(super) struct Told {
    table: Option<String>,
    old: String,
    new: String,
}

impl Told {
    pub fn new(old: &str, new: &str) -> Self {
        let (table, old) = old.split_once('.').map_or((None, old), |(table, field)| (Some(table.into()), field));
        let new = new.split_once('.').filter(|_| table.is_some()).map_or(new, |(_, field)| field);
        Self { table, old: old.into(), new: new.into() }
    }

    /// `tables` has a table's old and new name, for its fields; for the tables themselves it is `None`.
    pub fn is_within(&self, tables: Option<[&str; 2]>) -> bool {
        match (&self.table, tables) {
            (Some(table), Some(names)) => names.contains(&table.as_str()),
            (table, names) => table.is_none() && names.is_none(),
        }
    }

    pub fn unused(&self) -> Error {
        let message = match &self.table {
            Some(table) => format!("table {} has no field", Quoted(table)),
            None => "there is no table".into(),
        };
        let help = "a rename is `OLD=NEW` for a table, or `TABLE.old=new` for a field".to_owned();
        let (old, new) = (Quoted(&self.old), Quoted(&self.new));
        Diagnostic::error(format!("{message} {old} that could have become {new}")).with_help(help).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    SameName,
    Told,
    Guessed,
}

pub(super) struct Successors<'a, T> {
    by_old_name: HashMap<&'a str, (&'a T, Link)>,
    /// What succeeds nothing.
    pub added: Vec<&'a T>,
}

impl<'a, T> Successors<'a, T> {
    /// `told` has the renames that may apply, each with a flag to set if it does.
    pub fn find<'t>(
        old: impl Iterator<Item = &'a T> + Clone,
        new: impl Iterator<Item = &'a T> + Clone,
        name: fn(&T) -> &str,
        told: impl Iterator<Item = (&'t Told, &'t mut bool)>,
        score: impl Fn(&T, &T) -> Option<usize>,
    ) -> Self {
        let mut free: HashMap<_, _> = new.clone().map(|item| (name(item), item)).collect();
        let mut by_old_name = HashMap::new();
        for (told, is_used) in told {
            let was = old.clone().find(|item| name(item) == told.old);
            if let Some((was, now)) = was.and_then(|was| Some((was, free.remove(told.new.as_str())?))) {
                by_old_name.insert(name(was), (now, if told.old == told.new { Link::SameName } else { Link::Told }));
                *is_used = true;
            }
        }
        let mut removed = Vec::new();
        for was in old {
            if let Entry::Vacant(place) = by_old_name.entry(name(was)) {
                match free.remove(name(was)) {
                    Some(now) => _ = place.insert((now, Link::SameName)),
                    None => removed.push(was),
                }
            }
        }
        let mut added: Vec<_> = new.filter(|item| free.contains_key(name(item))).collect();
        for (was, now) in guess(&removed, &added, name, score) {
            free.remove(name(now));
            by_old_name.insert(was, (now, Link::Guessed));
        }
        added.retain(|item| free.contains_key(name(item)));
        Self { by_old_name, added }
    }

    pub fn of(&self, old_name: &str) -> Option<(&'a T, Link)> {
        self.by_old_name.get(old_name).copied()
    }
}

/// Every removed name is held against every added one, so beyond this many pairs none is guessed.
const MAX_PAIRS: usize = 40_000;

/// How alike two names are, from 0 to 100, if they are alike at all: `xpos` and `public_amount`
/// are like `pos` and `amount`.
pub(super) fn likeness(old: &str, new: &str) -> Option<usize> {
    let (shorter, longer) = if old.len() <= new.len() { (old, new) } else { (new, old) };
    let is_inside = shorter.len() >= 3 && longer.to_ascii_lowercase().contains(&shorter.to_ascii_lowercase());
    let typos = if is_inside { longer.len() - shorter.len() } else { typos(old, new, longer.len() / 4)? };
    Some(100 - 100 * typos / longer.len())
}

/// Pairs each removed item with at most one added one, the best scores first.
fn guess<'a, T>(
    removed: &[&'a T],
    added: &[&'a T],
    name: fn(&T) -> &str,
    score: impl Fn(&T, &T) -> Option<usize>,
) -> HashMap<&'a str, &'a T> {
    if removed.len().saturating_mul(added.len()) > MAX_PAIRS {
        return HashMap::new();
    }
    let all = removed.iter().flat_map(|&old| added.iter().map(move |&new| (old, new)));
    let mut scored: Vec<_> = all.filter_map(|(old, new)| Some((score(old, new)?, old, new))).collect();
    scored.sort_by_key(|&(score, ..)| std::cmp::Reverse(score));
    let mut pairs = HashMap::new();
    let mut taken = HashSet::new();
    for (_, old, new) in scored {
        if !pairs.contains_key(name(old)) && taken.insert(name(new)) {
            pairs.insert(name(old), new);
        }
    }
    pairs
}
