//! Whether the lines of one text live on in another.

use std::collections::BTreeSet;

use crate::text::words;

/// Those that say something, without their indentation.
pub fn telling(text: &str) -> BTreeSet<&str> {
    let lines = text.lines().filter(|it| it.contains(char::is_alphanumeric));
    lines.map(str::trim).collect()
}

/// Whether most of `precious` is gone from `now`. A line that was edited, wrapped or joined to
/// another is not gone: most of its words are still in the lines that `now` has beyond `common`.
pub fn is_mostly_gone(
    precious: &BTreeSet<&str>,
    common: &BTreeSet<&str>,
    now: &BTreeSet<&str>,
) -> bool {
    let fresh: BTreeSet<String> = now.difference(common).flat_map(|it| words(it)).collect();
    let is_gone = |line: &&&str| {
        let own = words(line);
        own.iter().filter(|it| fresh.contains(*it)).count() * 2 < own.len()
    };
    precious.difference(now).filter(is_gone).count() * 2 > precious.len()
}

#[cfg(test)]
mod tests {
    use super::{is_mostly_gone, telling};

    #[test]
    fn an_edited_line_is_not_gone_and_one_that_is_back_at_its_commit_is() {
        let (committed, precious) = (telling("let limit = 1"), telling("let limit = 25"));
        let is_gone = |now| is_mostly_gone(&precious, &committed, &telling(now));
        assert!(!is_gone("const limit = 25;"));
        assert!(!is_gone("let limit =\n  25"));
        assert!(is_gone("let limit = 1"));
        assert!(is_gone(""));
    }
}
