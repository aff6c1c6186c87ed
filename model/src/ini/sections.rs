//! Where a file's sections are. Their lines are parsed only once they are selected.

use std::ops::Range;

use nom::Offset;

use super::syntax;
use crate::suggest;

/// Byte ranges into the file's text.
#[derive(Debug)]
pub(super) struct Section {
    pub header: Range<usize>,
    pub body: Range<usize>,
    pub scheme: Range<usize>,
    pub table: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Sections {
    /// The `[dbscheme:…]` sections, in file order.
    pub schemes: Vec<Section>,
    /// The `[table:…]` sections, sorted by scheme and table.
    pub tables: Vec<Section>,
    /// Kinds such as `tabel`, with what they probably mean.
    pub misspelt: Vec<(Range<usize>, &'static str)>,
}

pub(super) fn span(text: &str, part: &str) -> Range<usize> {
    let start = text.offset(part);
    start..start + part.len()
}

impl Sections {
    pub fn find(text: &str) -> Self {
        let mut found = Self::default();
        let headers = syntax::lines(text).filter_map(|line| Some((line, syntax::header(line)?)));
        let is_ours = |kind: &str| kind.eq_ignore_ascii_case("dbscheme") || kind.eq_ignore_ascii_case("table");
        // Any other broken header stays in the section above it, whose reader then reports it.
        let mut headers = headers.filter(|(_, header)| header.error.is_none() || is_ours(header.kind)).peekable();
        while let Some((line, header)) = headers.next() {
            let end = headers.peek().map_or(text.len(), |(next, _)| text.offset(next));
            let section = |scheme, table| Section {
                header: span(text, line),
                body: span(text, line).end..end,
                scheme: span(text, scheme),
                table: span(text, table),
            };
            if header.kind.eq_ignore_ascii_case("dbscheme") {
                found.schemes.push(section(header.name, &header.name[..0]));
            } else if header.kind.eq_ignore_ascii_case("table") {
                let (scheme, table) = header.scheme_and_table();
                found.tables.push(section(scheme, table));
            } else if !header.name.is_empty() {
                let meant =
                    ["dbscheme", "table"].into_iter().find(|kind| suggest::typos(header.kind, kind, 1).is_some());
                found.misspelt.extend(meant.map(|meant| (span(text, header.kind), meant)));
            }
        }
        found.tables.sort_by_key(|section| (&text[section.scheme.clone()], &text[section.table.clone()]));
        found
    }

    pub fn tables_of(&self, text: &str, scheme: &str) -> &[Section] {
        equal_run(&self.tables, scheme, |section| &text[section.scheme.clone()])
    }

    /// Every section for this table. More than one is a fault.
    pub fn table(&self, text: &str, scheme: &str, table: &str) -> &[Section] {
        equal_run(self.tables_of(text, scheme), table, |section| &text[section.table.clone()])
    }
}

fn equal_run<'a, 't>(sorted: &'a [Section], wanted: &str, key: impl Fn(&Section) -> &'t str) -> &'a [Section] {
    &sorted[sorted.partition_point(|section| key(section) < wanted)
        ..sorted.partition_point(|section| key(section) <= wanted)]
}
