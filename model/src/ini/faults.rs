//! Gathers a file's errors and warnings, each at a slice of its text.

use std::ops::Range;

use super::sections::{Section, span};
use super::syntax::{self, Entry, SyntaxError};
use crate::diagnostic::{Locator, Quoted};
use crate::{Diagnostic, Severity, suggest};

/// Beyond this many errors, or warnings, they are only counted. It bounds the memory.
const MAX_KEPT: usize = 10_000;

/// Each suggestion searches all names, so a file full of faults gets them only for its first.
const MAX_SUGGESTIONS: usize = 100;

pub(super) struct Faults<'a> {
    pub text: &'a str,
    kept: Vec<(Option<Range<usize>>, Diagnostic)>,
    errors: usize,
    warnings: usize,
}

impl<'a> Faults<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, kept: Vec::new(), errors: 0, warnings: 0 }
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn add(&mut self, at: &str, diagnostic: Diagnostic) {
        self.keep(Some(span(self.text, at)), diagnostic);
    }

    pub fn add_unplaced(&mut self, diagnostic: Diagnostic) {
        self.keep(None, diagnostic);
    }

    fn keep(&mut self, at: Option<Range<usize>>, diagnostic: Diagnostic) {
        let count = if diagnostic.severity() == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= MAX_KEPT {
            self.kept.push((at, diagnostic));
        }
    }

    /// The value, or else nothing and a fault at `at`.
    pub fn take<T>(&mut self, at: &str, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|fault| self.add(at, fault)).ok()
    }

    pub fn did_you_mean<'n>(&self, word: &str, known: impl IntoIterator<Item = &'n str>) -> Option<String> {
        (self.errors + self.warnings < MAX_SUGGESTIONS).then(|| suggest::did_you_mean(word, known))?
    }

    pub fn add_syntax(&mut self, error: &SyntaxError<'_>) {
        self.add(error.at, Diagnostic::error(error.message).with_help(error.help.map(String::from)));
    }

    /// Reports a broken header, and every section after the first of the same name.
    pub fn check_headers<'s>(&mut self, same_name: impl IntoIterator<Item = &'s Section>) {
        for (at, section) in same_name.into_iter().enumerate() {
            let line = &self.text[section.header.clone()];
            match syntax::header(line).and_then(|header| header.error) {
                Some(error) => self.add_syntax(&error),
                None if at > 0 => self.add(line, Diagnostic::error(format!("duplicate section {}", Quoted(line)))),
                None => {}
            }
        }
    }

    /// The line as an entry, or else nothing and a fault.
    pub fn entry(&mut self, line: &'a str) -> Option<Entry<'a>> {
        let entry = syntax::entry(line).map_err(|error| self.add_syntax(&error)).ok()?;
        let Some(start) = entry.value.find(char::REPLACEMENT_CHARACTER) else { return Some(entry) };
        let help = "save the file as UTF-8, or name its encoding with --encoding".to_owned();
        let fault = Diagnostic::error("the value is not valid UTF-8").with_help(help);
        self.add(&entry.value[start..][..char::REPLACEMENT_CHARACTER.len_utf8()], fault);
        None
    }

    /// All of them, in file order.
    pub fn into_diagnostics(mut self, file: &str) -> Vec<Diagnostic> {
        self.kept.sort_by_key(|(at, _)| at.as_ref().map_or(usize::MAX, |at| at.start));
        let mut locator = Locator::new(file, self.text);
        let placed = self.kept.into_iter().map(|(at, diagnostic)| match at {
            Some(at) => diagnostic.at(locator.locate(at)),
            None => diagnostic,
        });
        let more = |count: usize, what| {
            (count > MAX_KEPT).then(|| format!("{} more {what} in {file} are not shown", count - MAX_KEPT))
        };
        let rest = [
            more(self.warnings, "warnings").map(Diagnostic::warning),
            more(self.errors, "errors").map(Diagnostic::error),
        ];
        placed.chain(rest.into_iter().flatten()).collect()
    }
}
