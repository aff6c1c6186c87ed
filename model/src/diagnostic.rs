//! Errors and warnings, and how they are drawn.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Whether a [`Diagnostic`] stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    file: String,
    line: usize,
    column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Location {
    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

/// Finds the lines and columns of spans that come in order, in one pass over the text.
pub struct Locator<'a> {
    file: &'a str,
    text: &'a str,
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Locator<'a> {
    /// How much of a line is shown on each side of a span's start.
    const CONTEXT: usize = 2000;

    /// Diagnostics call the text `file`.
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, text, offset: 0, line: 1, column: 1 }
    }

    /// For a text that is a part of its file, and starts on this line.
    pub fn starting_on(self, line: usize) -> Self {
        Self { line, ..self }
    }

    /// `offset` is no earlier than the last one, or the last span's start.
    pub fn line_at(&mut self, offset: usize) -> usize {
        for (at, c) in self.text[self.offset..offset].char_indices() {
            let ends_line = c == '\n' || (c == '\r' && !self.text[self.offset + at..].starts_with("\r\n"));
            (self.line, self.column) = if ends_line { (self.line + 1, 1) } else { (self.line, self.column + 1) };
        }
        self.offset = offset;
        self.line
    }

    /// `span` starts no earlier than the last one did.
    pub fn locate(&mut self, span: Range<usize>) -> Location {
        self.line_at(span.start);
        let from = self.text.floor_char_boundary(span.start.saturating_sub(Self::CONTEXT));
        let to = self.text.floor_char_boundary(span.start + Self::CONTEXT);
        let before = self.text[from..span.start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = self.text[span.start..to].split(['\n', '\r']).next().unwrap_or_default();
        Location {
            file: self.file.into(),
            line: self.line,
            column: self.column,
            excerpt: [before, after].concat(),
            marked: before.len()..before.len() + span.len().min(after.len()),
        }
    }
}

/// One error or warning. It prints with the line that it is about, and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    help: Option<String>,
    location: Option<Box<Location>>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), help: None, location: None }
    }

    #[doc(hidden)]
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub(crate) fn into_error(self) -> Self {
        Self { severity: Severity::Error, ..self }
    }

    /// Says where it is, for a fault that is in no file.
    pub(crate) fn within(self, kind: &str, name: &str) -> Self {
        Self { message: format!("{kind} {}: {}", Quoted(name), self.message), ..self }
    }

    #[doc(hidden)]
    pub fn at(self, location: Location) -> Self {
        Self { location: Some(Box::new(location)), ..self }
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// Where it is, if it is in a file.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_deref()
    }

    /// The same drawing as `to_string` gives, with ANSI colours.
    pub fn to_colored_string(&self) -> String {
        self.draw(&Renderer::styled())
    }

    fn draw(&self, renderer: &Renderer) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let snippet = self.location().map(|at| {
            Snippet::source(&at.excerpt)
                .path(&at.file)
                .line_start(at.line)
                .annotation(AnnotationKind::Primary.span(at.marked.clone()))
        });
        let help = self.help.as_deref().map(|help| Level::HELP.message(help));
        renderer.render(&[Group::with_title(level.primary_title(&self.message)).elements(snippet).elements(help)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.draw(&Renderer::plain()))
    }
}

/// Users' text inside a message: in backticks, cut short, with control characters escaped.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        f.write_str("`")?;
        for c in chars.by_ref().take(80) {
            if c.is_control() { write!(f, "{}", c.escape_debug()) } else { write!(f, "{c}") }?;
        }
        f.write_str(if chars.next().is_some() { "…`" } else { "`" })
    }
}
