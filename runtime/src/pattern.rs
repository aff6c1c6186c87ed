/// Whether `name` fits a pattern in which `*` stands for any run of characters.
#[must_use]
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    inside.and_then(|inside| middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1))).is_some()
}

#[test]
fn a_star_stands_for_any_run() {
    let fitting = ["*", "orders_*", "*_log", "o*s*g", "orders_log", "orders_log*", "**"];
    assert!(fitting.iter().all(|pattern| matches_pattern(pattern, "orders_log")));
    assert!(
        ["", "orders", "*logs", "orders_l*_log", "*g*o*"].iter().all(|pattern| !matches_pattern(pattern, "orders_log"))
    );
}
