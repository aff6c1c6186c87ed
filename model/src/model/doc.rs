use std::borrow::Cow;

/// What a comment or a descriptor says: lines of plain text with no control character, which any
/// language's comment can hold once its own markup is escaped.
#[derive(Clone, Debug, Default)]
pub(crate) struct Doc(Box<str>);

impl Doc {
    /// Text that was not valid in its encoding says nothing.
    pub fn new<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut text = String::new();
        for line in lines {
            if line.contains(char::REPLACEMENT_CHARACTER) {
                return Self::default();
            }
            let line = Self::clean(line);
            if !(line.is_empty() && text.ends_with("\n\n")) {
                text.extend([&line, "\n"]);
            }
        }
        Self(text.trim().into())
    }

    /// A line as it is kept.
    pub fn clean(line: &str) -> Cow<'_, str> {
        match line.contains(is_invisible) {
            true => line.replace(is_invisible, " ").trim().to_owned().into(),
            false => line.trim().into(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Documentation is no part of what a scheme is.
impl PartialEq for Doc {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Some of these end a line in C#, and compilers refuse those that turn the direction of text.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
