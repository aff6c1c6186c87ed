//! The syntax of one line. Results are slices of the input, which is how they keep their place.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while};
use nom::character::complete::char;
use nom::combinator::{not, opt, recognize};
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

/// Marks a request that gets no reply, where no other request is left to show that replies are listed.
/// As a comment it changes nothing for the exchange's library, nor in the scheme string.
pub(super) const ONE_WAY: &str = ";replies=none";

/// A byte order mark counts, since it ends up inside files that were joined together.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

pub(super) fn is_comment_marker(c: char) -> bool {
    c == ';' || c == '#'
}

fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

fn spaces(input: &str) -> IResult<&str, &str> {
    take_while(is_space).parse(input)
}

/// The lines that are neither blank nor comments, trimmed.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).map(trim);
    // Ctrl-Z ends a file that a DOS tool wrote.
    lines.filter(|line| !line.is_empty() && !line.starts_with(is_comment_marker) && *line != "\x1a")
}

/// What is wrong with a line, and the part of it to point at.
pub(super) struct SyntaxError<'a> {
    pub at: &'a str,
    pub message: &'static str,
    pub help: Option<&'static str>,
}

/// `[kind:scheme:table]`. A missing part is empty.
pub(super) struct Header<'a> {
    pub kind: &'a str,
    /// All that follows the first colon.
    pub name: &'a str,
    pub error: Option<SyntaxError<'a>>,
}

impl<'a> Header<'a> {
    pub fn scheme_and_table(&self) -> (&'a str, &'a str) {
        split_at_colon(self.name)
    }
}

fn split_at_colon(text: &str) -> (&str, &str) {
    let (before, after) = text.split_once(':').unwrap_or((text, &text[text.len()..]));
    (trim(before), trim(after))
}

pub(super) fn header(line: &str) -> Option<Header<'_>> {
    let inside = preceded(char('['), take_till(|c| c == ']' || is_comment_marker(c)));
    let (rest, (inside, closed)) = (inside, opt(terminated(char(']'), spaces))).parse(line).ok()?;
    let error = match closed {
        None if rest.contains(']') => {
            let message = match rest.starts_with('#') {
                true => "`#` starts a comment, so the section header has no closing `]`",
                false => "`;` starts a comment, so the section header has no closing `]`",
            };
            Some(SyntaxError { at: rest, message, help: None })
        }
        None => Some(SyntaxError { at: line, message: "the section header has no closing `]`", help: None }),
        Some(_) if at_end(rest) => None,
        Some(_) => Some(SyntaxError { at: rest, message: "unexpected text after the section header", help: None }),
    };
    let (kind, name) = split_at_colon(inside);
    Some(Header { kind, name, error })
}

fn at_end(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(is_comment_marker)
}

/// One of the comma-separated parts of a value, as written.
#[derive(Clone, Copy)]
pub(super) struct Item<'a>(pub &'a str);

impl<'a> Item<'a> {
    pub fn is_quoted(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inside) if inside.contains('"') => inside.replace("\"\"", "\"").into(),
            Some(inside) => inside.into(),
            None => self.0.into(),
        }
    }
}

/// `key=item,item… ; comment`
pub(super) struct Entry<'a> {
    pub key: &'a str,
    /// The whole value, without the comment.
    pub value: &'a str,
    /// What follows the value, from the very next character.
    pub tail: &'a str,
}

impl<'a> Entry<'a> {
    /// There is always at least one, though it may be empty.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let mut rest = Some(self.value);
        std::iter::from_fn(move || {
            let (after, found) = item(rest?).ok()?;
            rest = after.strip_prefix(',');
            Some(found)
        })
    }
}

fn item(input: &str) -> IResult<&str, Item<'_>> {
    let quoted = recognize((char('"'), many0_count(alt((is_not("\""), tag("\"\"")))), char('"')));
    let bare = preceded(not(char('"')), take_till(|c| c == ',' || is_comment_marker(c))).map(trim);
    preceded(spaces, alt((bare, terminated(quoted, spaces)))).map(Item).parse(input)
}

pub(super) fn entry(line: &str) -> Result<Entry<'_>, SyntaxError<'_>> {
    let key: IResult<_, _> =
        terminated(take_till(|c| c == '=' || is_comment_marker(c)), (char('='), spaces)).parse(line);
    let (value, key) = key.map_err(|_| SyntaxError {
        at: line,
        message: "expected `key=value`, a `[section]` or a comment",
        help: None,
    })?;
    // Nearly every line has no quote, and then its first marker ends it.
    let rest = match value.bytes().position(|byte| byte == b'"' || is_comment_marker(byte.into())) {
        Some(at) if value.as_bytes()[at] == b'"' => after_items(value)?,
        marker => &value[marker.unwrap_or(value.len())..],
    };
    let length = value[..value.len() - rest.len()].trim_end_matches(is_space).len();
    Ok(Entry { key: trim(key), value: &value[..length], tail: &value[length..] })
}

/// The comment that follows a value, if its quotes are in order.
fn after_items(value: &str) -> Result<&str, SyntaxError<'_>> {
    let help = Some("inside quotes, write a quote twice: \"say \"\"hi\"\"\"");
    let mut rest = value;
    loop {
        let unclosed = |_| SyntaxError { at: trim(rest), message: "the quote is never closed", help };
        rest = item(rest).map_err(unclosed)?.0;
        match rest.strip_prefix(',') {
            Some(next) => rest = next,
            None if at_end(rest) => return Ok(rest),
            None => return Err(SyntaxError { at: rest, message: "unexpected text after the closing quote", help }),
        }
    }
}
