//! How much a file may declare. A line of four bytes takes hundreds in memory, so its size alone is no bound.

use super::syntax;
use crate::Error;

const MAX_SECTIONS: usize = 100_000;

/// A line is one item, and each comma in it starts another.
const MAX_ITEMS: usize = 1_000_000;

/// For a scheme file or a values file, before anything is kept of it.
pub(super) fn check(name: &str, text: &str) -> Result<(), Error> {
    // No shorter text can pass a limit.
    if text.len() <= MAX_SECTIONS {
        return Ok(());
    }
    let mut sections = 0;
    let mut items = 0;
    for line in syntax::lines(text) {
        sections += usize::from(line.starts_with('['));
        items += 1 + line.matches(',').take(MAX_ITEMS).count();
        if sections > MAX_SECTIONS {
            return Err(too_large(name, "100,000 sections"));
        } else if items > MAX_ITEMS {
            return Err(too_large(name, "1,000,000 items, counting each line and each comma"));
        }
    }
    Ok(())
}

fn too_large(name: &str, limit: &str) -> Error {
    Error::new(format!("{name} is too large: a file is limited to {limit}"))
}
