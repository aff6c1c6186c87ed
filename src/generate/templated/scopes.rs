//! Keeping apart the names of different schemes and files.

use std::collections::HashMap;

use crate::Scheme;
use crate::generate::naming::{Rules, Scope};

/// Whether two of the schemes have a table of one name, and so cannot share a scope.
pub(super) fn tables_clash(schemes: &[Scheme], rules: Rules) -> bool {
    let scope = Scope::new(rules);
    let mut owners = HashMap::new();
    let mut tables = schemes.iter().flat_map(|scheme| scheme.tables().map(move |table| (scheme.name(), table.name())));
    tables.any(|(scheme, table)| *owners.entry(scope.key(table)).or_insert(scheme) != scheme)
}

/// Makes a name that two generated files will not share. It must not vary by platform.
pub(super) fn fingerprint(text: &str) -> u64 {
    let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = text.as_bytes().as_chunks();
    words.iter().copied().map(u64::from_le_bytes).chain(rest.iter().copied().map(u64::from)).fold(0, mix)
}
