//! Which commits count only together, where a reviewer saw them as one change.

use std::collections::BTreeSet;

use crate::model::FileChange;

/// Those from the first that does not stand alone, and each earlier one that has a file in common with
/// them or with `more`. An edit that a later commit takes back is in no diff that the reviewer saw.
pub fn commits<T>(
    mut all: Vec<T>,
    stands_alone: impl Fn(&T) -> bool,
    files: impl Fn(&T) -> &[FileChange],
    more: &[FileChange],
) -> Vec<T> {
    let later = all.split_off(all.iter().take_while(|it| stands_alone(it)).count());
    let paths = BTreeSet::from_iter(later.iter().flat_map(&files).chain(more).map(|it| &it.path));
    all.retain(|commit| files(commit).iter().any(|it| paths.contains(&it.path)));
    all.extend(later);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: &str) -> FileChange {
        FileChange {
            path: path.into(),
            before: None,
            after: None,
            added: 1,
            removed: 0,
        }
    }

    /// A commit in lower case stands alone. Its letter is its file, in either case.
    fn among(letters: &str, more: &str) -> String {
        let commit = |it: char| (it, [change(&it.to_lowercase().to_string())]);
        let all = letters.chars().map(commit).collect();
        let found = commits(all, |it| it.0.is_lowercase(), |it| &it.1, &[change(more)]);
        found.into_iter().map(|it| it.0).collect()
    }

    #[test]
    fn an_earlier_commit_joins_only_by_a_file_in_common() {
        assert_eq!(among("abC", "z"), "C");
        assert_eq!(among("abAc", "z"), "aAc");
        assert_eq!(among("abc", "b"), "b");
        assert_eq!(among("abc", "z"), "");
    }
}
