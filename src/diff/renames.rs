//! Guesses which removed names are the added ones.

use std::collections::{HashMap, HashSet};

use schemetool_model::internal::typos;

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
pub(super) fn pair<'a, T>(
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
