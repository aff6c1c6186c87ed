//! Comments for Doxygen, in which users' text must stay text.

use crate::generate::templated::comments::starred;

pub(in crate::generate) fn comment(lines: Vec<String>) -> Vec<String> {
    starred(lines.iter().map(|line| escaped(line)).collect())
}

fn escaped(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    for c in line.chars() {
        match (out.chars().next_back(), c) {
            // These would open or close a comment, or start a trigraph.
            (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?') => out.push(' '),
            (_, '\\' | '@' | '<') => out.push('\\'),
            _ => {}
        }
        out.push(c);
    }
    out
}
