//! Comments as the languages other than Rust have them.

use crate::generate::documentation::{Answers, default_text, lines, paragraphs};
use crate::{Field, Table};

/// The field's comment, then its type and default.
pub(super) fn field(field: &Field) -> Vec<String> {
    let default = default_text(field).map(|text| format!(", by default {text}")).unwrap_or_default();
    paragraphs([lines(field.doc()), lines(&format!("Type {}{default}.", field.field_type()))])
}

/// The table's comment and what it answers, then its name, place and size.
pub(super) fn table(table: &Table, answers: &Answers<'_>) -> Vec<String> {
    let id = table.msg_id().map(|id| format!(", message id {id}")).unwrap_or_default();
    let facts = format!("Table {}: index {}{id}, {} bytes.", table.name(), table.index(), table.size());
    paragraphs([answers.table(table), lines(&facts)])
}

/// `/** … */` around lines whose markup is escaped.
pub(super) fn starred(lines: Vec<String>) -> Vec<String> {
    match &lines[..] {
        [] => lines,
        [only] => vec![format!("/** {only} */")],
        _ => {
            let inside = lines.iter().map(|line| format!(" * {line}").trim_end().to_owned());
            ["/**".into()].into_iter().chain(inside).chain([" */".into()]).collect()
        }
    }
}

pub(super) fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A documentation comment of C# or Delphi.
pub(super) fn xml_summary(lines: &[String]) -> Vec<String> {
    match lines {
        [] => Vec::new(),
        [only] => vec![format!("/// <summary>{}</summary>", xml_text(only))],
        _ => {
            let paragraph = |lines: &[String]| {
                let text = format!("<para>{}</para>", xml_text(&lines.join("\n")));
                Vec::from_iter(text.lines().map(|line| format!("/// {line}")))
            };
            let inside = lines.split(String::is_empty).flat_map(paragraph);
            ["/// <summary>".into()].into_iter().chain(inside).chain(["/// </summary>".into()]).collect()
        }
    }
}
