//! What `dump` writes into a table and a feed reads from one.

pub const TOPIC: &str = "TOPIC";
pub const TIME: &str = "TIME";
pub const REQUEST: &str = "REQUEST";
pub const DELAY: &str = "[delay]";

/// NULL, also for a field that has a default.
pub const NULL: &str = "\\N";

/// Whether text needs a `'` before it, which reading takes off again: because a spreadsheet would
/// run it as a formula, or because it would read as an empty cell or as NULL.
pub fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.is_empty()
        || bare == NULL
        || bare.starts_with(|c: char| matches!(c, '=' | '+' | '-' | '@') || c.is_whitespace())
}

/// Whether a spreadsheet might run it, once any `'` and white space at its start are gone.
pub fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}
