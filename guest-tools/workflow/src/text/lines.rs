//! Whether the lines of one text live on in another.

use std::collections::{BTreeMap, BTreeSet};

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

/// Whether `now` has every line that an edit added, and none that it took out.
pub fn holds_edit([before, after, now]: [&str; 3]) -> bool {
    let mut counts = BTreeMap::<&str, [u32; 3]>::new();
    for (side, text) in [before, after, now].into_iter().enumerate() {
        for line in text.lines() {
            let all = counts.entry(line).or_default();
            all.iter_mut().skip(side).take(1).for_each(|it| *it += 1);
        }
    }
    counts.retain(|_, [before, after, _]| before != after);
    let holds = |&[before, after, now]: &[u32; 3]| match after > before {
        true => now >= after,
        false => now <= after,
    };
    !counts.is_empty() && counts.values().all(holds)
}

#[cfg(test)]
mod tests {
    use super::{holds_edit, is_mostly_gone, telling};

    #[test]
    fn an_edit_is_held_beside_new_lines_and_not_once_a_line_of_it_is_back() {
        let holds = |now| holds_edit(["a\nb\n", "a\nB\nc\n", now]);
        assert!(holds("mine\nB\nmine\nc"));
        assert!(!holds("a\nB\n"));
        assert!(!holds("a\nb\nB\nc\n"));
        assert!(!holds_edit(["a\nb\n", "b\na\n", "a\nb\n"]));
    }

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
