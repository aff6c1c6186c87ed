//! Users' text and bytes as Python literals.

pub(super) fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => literal.extend(['\\', c]),
            ' '..='~' => literal.push(c),
            _ if c.is_alphanumeric() => literal.push(c),
            ..='\u{ffff}' => literal += &format!("\\u{:04x}", u32::from(c)),
            _ => literal += &format!("\\U{:08x}", u32::from(c)),
        }
    }
    literal + "\""
}

pub(super) fn bytes(bytes: &[u8]) -> String {
    format!("b\"{}\"", String::from_iter(bytes.iter().map(|byte| format!("\\x{byte:02x}"))))
}

/// A docstring whose lines all start with `indent`, or nothing for no lines.
pub(super) fn docstring(lines: &[String], indent: &str) -> String {
    let text = lines.join("\n");
    if text.is_empty() {
        return text;
    }
    // mypy takes its settings from any line that starts so, even in a string.
    let mut text = text.replace('\\', "\\\\").replace("# mypy:", "\\x23 mypy:");
    if text.contains("\"\"\"") || text.ends_with('"') {
        text = text.replace('"', "\\\"");
    }
    let quoted = format!("\"\"\"{text}{}\"\"\"", if lines.len() > 1 { "\n" } else { "" });
    let indented = quoted.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
    Vec::from_iter(indented).join("\n")
}
