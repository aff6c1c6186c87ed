//! Javadoc, in which users' text must stay text.

use crate::generate::templated::comments::{starred, xml_text};

/// `tags` are our own last lines, such as `@return the value`.
pub(super) fn javadoc(text: &[String], tags: &[&str]) -> Vec<String> {
    let starts_paragraph = |at: usize| at > 0 && text[at - 1].is_empty();
    let lines = text.iter().enumerate().filter(|(_, line)| !line.is_empty());
    let lines = lines.map(|(at, line)| format!("{}{}", if starts_paragraph(at) { "<p>" } else { "" }, escaped(line)));
    starred(lines.chain(tags.iter().map(|&tag| tag.into())).collect())
}

fn escaped(line: &str) -> String {
    // A backslash starts an escape even in a comment.
    let escape = |c: char| if "\\@*{}".contains(c) { format!("&#{};", u32::from(c)) } else { c.into() };
    xml_text(line).chars().map(escape).collect()
}

/// Before Java 18, the compiler reads a file in the system's encoding, and refuses what that lacks.
pub(super) fn to_ascii(code: String) -> String {
    if code.is_ascii() {
        return code;
    }
    let mut ascii = String::with_capacity(code.len());
    for unit in code.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => ascii.push(byte.into()),
            None => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
