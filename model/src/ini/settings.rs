//! Files of settings. They have the syntax of a scheme file, and their faults are drawn in the same way.

use super::faults::Faults;
use super::limits;
use super::syntax::{self, Header};
use crate::{Diagnostic, Error, input};

/// `[kind:name]`, and its lines as keys and values. Each text is a slice of the file.
pub struct SettingsSection<'a> {
    /// The header's whole line.
    pub line: &'a str,
    /// What stands before the colon.
    pub kind: &'a str,
    /// What follows it, or nothing.
    pub name: &'a str,
    /// In the file's order.
    pub entries: Vec<(&'a str, &'a str)>,
}

/// A file's faults, each at one of its slices.
pub type SettingsFaults<'a> = Vec<(&'a str, Diagnostic)>;

/// It fails with every fault of the syntax, or else with every one that `read` adds.
pub fn read_settings<T>(
    name: &str,
    bytes: &[u8],
    read: impl for<'a> FnOnce(&[SettingsSection<'a>], &mut SettingsFaults<'a>) -> T,
) -> Result<T, Error> {
    let text = input::decode_text(name, bytes)?;
    limits::check(name, &text)?;
    let mut faults = Faults::new(&text);
    let mut sections = Vec::<SettingsSection<'_>>::new();
    for line in syntax::lines(&text) {
        match (syntax::header(line), sections.last_mut()) {
            (Some(Header { kind, name, error }), _) => {
                if let Some(error) = error {
                    faults.add_syntax(&error);
                }
                sections.push(SettingsSection { line, kind, name, entries: Vec::new() });
            }
            (None, Some(section)) => section.entries.extend(faults.entry(line).map(|entry| (entry.key, entry.value))),
            (None, None) => faults.add(line, Diagnostic::error("expected a `[section]` before this line")),
        }
    }
    let mut found = Vec::new();
    let settings = read(&sections, &mut found);
    if faults.errors() == 0 {
        for (at, fault) in found {
            faults.add(at, fault);
        }
    }
    Error::unless_warnings(faults.into_diagnostics(name)).map(|_| settings)
}
