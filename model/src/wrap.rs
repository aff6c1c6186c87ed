/// A line as lines of at most `width` characters, broken between words. A longer word is cut.
pub fn wrap(mut line: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    while let Some((limit, next)) = line.char_indices().nth(width) {
        let end = line[..limit + next.len_utf8()].rfind(' ').filter(|&space| space > 0).unwrap_or(limit);
        lines.push(line[..end].trim_end());
        line = line[end..].trim_start();
    }
    lines.push(line);
    lines
}
