use super::check_text;
use crate::diagnostic::Quoted;
use crate::{Diagnostic, suggest};

pub(crate) const REQUEST: &str = "request";
pub(crate) const REPLY: &str = "reply";
pub(crate) const REPLIES: &str = "replies";
pub(crate) const NULLABLE: &str = "nullable";
pub(crate) const LOCAL_TIME_FIELD: &str = "LocalTimeField";

/// What scheme strings call `LocalTimeField`.
pub(crate) const USERSTAMP: &str = "userstamp";

/// Keys seen in real files. They get this spelling, whatever letter case they came in.
pub(crate) const KNOWN_KEYS: [&str; 9] =
    [REQUEST, REPLY, REPLIES, NULLABLE, LOCAL_TIME_FIELD, "isSyncService", "hint", "eventType", "lifenumber"];

/// Keys that shape a scheme, and so are never hints.
pub(crate) const STRUCTURAL_KEYS: [&str; 4] = ["field", "table", "index", "msgid"];

/// A key of a scheme or table that does not affect the layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    key: String,
    pub(super) value: String,
}

impl Hint {
    pub(crate) fn check_key(key: &str) -> Result<(), Diagnostic> {
        if let Some(meant) = STRUCTURAL_KEYS.into_iter().find(|known| suggest::typos(key, known, 1).is_some()) {
            let help = format!("did you mean `{meant}`? As a hint, this line would be left out of the layout");
            return Err(Diagnostic::error(format!("unknown key {}", Quoted(key))).with_help(help));
        }
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            let help = "a key has Latin letters, digits, `_`, `-` and `.`".to_owned();
            return Err(Diagnostic::error(format!("{} is not a key", Quoted(key))).with_help(help));
        }
        Ok(())
    }

    pub(crate) fn new(key: &str, value: &str) -> Result<Self, Diagnostic> {
        Self::check_key(key)?;
        check_text(value)?;
        let key = KNOWN_KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key)).unwrap_or(key);
        let hint = Self { key: key.into(), value: value.into() };
        match key {
            REQUEST | REPLY if !matches!(value, "0" | "1") => {
                Err(Diagnostic::error(format!("`{key}` is 1 or 0, not {}", Quoted(value))))
            }
            REPLIES => hint.items().try_for_each(|id| parse_msg_id(id).map(drop)),
            _ => Ok(()),
        }?;
        Ok(hint)
    }

    /// As a scheme string or the client library has it.
    pub(crate) fn from_reported(key: &str, value: &str) -> Result<Self, Diagnostic> {
        Self::new(if key == USERSTAMP { LOCAL_TIME_FIELD } else { key }, value)
    }

    /// Its key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Its value, which may be empty.
    pub fn value(&self) -> &str {
        &self.value
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    pub(crate) fn names_fields(&self) -> bool {
        matches!(self.key(), NULLABLE | LOCAL_TIME_FIELD)
    }
}

pub(crate) fn parse_msg_id(text: &str) -> Result<u32, Diagnostic> {
    text.parse().map_err(|_| {
        Diagnostic::error(format!("{} is not a message id", Quoted(text)))
            .with_help(format!("an id is a whole number from 0 to {}", u32::MAX))
    })
}
