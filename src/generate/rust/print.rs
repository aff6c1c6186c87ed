//! Lays out our own tokens, which are declarations only: in braces, each attribute and each entry has a line.

use std::fmt::Write;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// What the last token wants before the next one.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Line,
    None,
    Space,
    /// A space, unless the next token continues the name: a path, arguments or a `!`.
    Name,
}

pub(super) struct Printer<'a> {
    text: &'a mut String,
    depth: usize,
    gap: Gap,
}

impl<'a> Printer<'a> {
    pub fn new(text: &'a mut String, depth: usize) -> Self {
        Self { text, depth, gap: Gap::Line }
    }

    /// Ends with a line break.
    pub fn item(&mut self, item: TokenStream) {
        self.tokens(item, true);
        self.text.push('\n');
        self.gap = Gap::Line;
    }

    fn open(&mut self, is_attached: bool) {
        match self.gap {
            Gap::Line => {
                self.text.push('\n');
                (0..self.depth).for_each(|_| self.text.push_str("    "));
            }
            Gap::Name if is_attached => {}
            Gap::Space | Gap::Name => self.text.push(' '),
            Gap::None => {}
        }
    }

    fn tokens(&mut self, tokens: TokenStream, is_block: bool) {
        let mut tokens = tokens.into_iter();
        let mut angles = 0;
        let mut is_joined = false;
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Ident(name) => {
                    self.open(false);
                    _ = write!(self.text, "{name}");
                    self.gap = if name == "use" { Gap::Space } else { Gap::Name };
                }
                TokenTree::Literal(literal) => {
                    self.open(false);
                    _ = write!(self.text, "{literal}");
                    self.gap = Gap::Name;
                }
                TokenTree::Punct(mark) if mark.as_char() == '#' => {
                    if let Some(TokenTree::Group(group)) = tokens.next() {
                        self.attribute(inside(group));
                    }
                }
                TokenTree::Punct(mark) => {
                    let c = mark.as_char();
                    self.open(c != '=');
                    self.text.push(c);
                    angles += i32::from(c == '<') - i32::from(c == '>' && !is_joined);
                    self.gap = match c {
                        ',' | ';' if is_block && angles == 0 => Gap::Line,
                        ':' if is_joined => Gap::None,
                        ':' | '=' if mark.spacing() == Spacing::Joint => Gap::None,
                        ',' | ';' | ':' | '=' | '!' => Gap::Space,
                        '>' if is_joined => Gap::Space,
                        '>' => Gap::Name,
                        _ => Gap::None,
                    };
                    is_joined = matches!(c, ':' | '=') && mark.spacing() == Spacing::Joint;
                }
                TokenTree::Group(group) => match group.delimiter() {
                    Delimiter::Brace => self.block(inside(group)),
                    Delimiter::Bracket => self.inline('[', inside(group), ']'),
                    Delimiter::Parenthesis | Delimiter::None => self.inline('(', inside(group), ')'),
                },
            }
        }
    }

    fn block(&mut self, tokens: TokenStream) {
        self.open(false);
        self.text.push('{');
        if !tokens.is_empty() {
            self.depth += 1;
            self.gap = Gap::Line;
            self.tokens(tokens, true);
            self.depth -= 1;
            self.gap = Gap::Line;
            self.open(false);
        }
        self.text.push('}');
        self.gap = Gap::Line;
    }

    fn inline(&mut self, open: char, tokens: TokenStream, close: char) {
        self.open(true);
        self.text.push(open);
        self.gap = Gap::None;
        self.tokens(tokens, false);
        self.text.push(close);
        self.gap = Gap::Name;
    }

    fn attribute(&mut self, tokens: TokenStream) {
        self.open(false);
        let start = self.text.len();
        self.text.push('#');
        self.gap = Gap::None;
        self.inline('[', tokens, ']');
        let line = self.text[start..].strip_prefix("#[doc = \"").and_then(|rest| rest.strip_suffix("\"]"));
        if let Some(line) = line.and_then(unescaped) {
            self.text.truncate(start);
            self.text.extend(["///", &line]);
        }
        self.gap = Gap::Line;
    }
}

/// With the group gone, its tokens are moved and not copied.
fn inside(group: proc_macro2::Group) -> TokenStream {
    group.stream()
}

/// `None` if the literal has a character that must stay escaped, and so cannot be in a comment.
fn unescaped(literal: &str) -> Option<String> {
    let mut text = String::with_capacity(literal.len());
    let mut rest = literal;
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (escaped, after) = escape.split_at_checked(1).filter(|(escaped, _)| "\\\"'".contains(escaped))?;
        text.extend([plain, escaped]);
        rest = after;
    }
    Some(text + rest)
}
