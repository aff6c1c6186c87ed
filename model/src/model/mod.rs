//! The typed model. It is valid by construction, and every offset is computed here, once.

mod doc;
mod field;
pub(crate) mod hint;
mod index;
mod layout;
mod list_uses;
mod scheme;
mod table;
mod values;

pub(crate) use doc::Doc;
pub use field::{DefaultValue, Field};
pub use hint::Hint;
pub use index::{Index, IndexField};
pub use list_uses::{ListUses, list_uses};
pub use scheme::Scheme;
pub use table::Table;
pub(crate) use values::Meaning;
pub use values::{NamedValue, ValueList};

use crate::Diagnostic;
use crate::diagnostic::Quoted;

const MAX_NAME_LENGTH: usize = 255;

/// Whether every language takes it as a name.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// `kind` is what the name is for, such as "field".
pub(crate) fn check_name(kind: &str, name: &str) -> Result<(), Diagnostic> {
    let help = match name {
        "" => return Err(Diagnostic::error(format!("the {kind} has no name"))),
        _ if !is_identifier(name) => "a name has Latin letters, digits and `_`, and does not start with a digit",
        _ if name.len() > MAX_NAME_LENGTH => "a name is limited to 255 characters",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("the {kind} name {} is not an identifier", Quoted(name))).with_help(help.to_owned()))
}

/// Neither a scheme file nor a scheme string can carry control characters.
fn check_text(text: &str) -> Result<(), Diagnostic> {
    match text.chars().find(|&c| (c.is_ascii_control() && c != '\t') || matches!(c, '\u{fffd}'..='\u{ffff}')) {
        Some(c) => {
            Err(Diagnostic::error(format!("{} has the character {c:?}, which a scheme cannot hold", Quoted(text))))
        }
        None => Ok(()),
    }
}
