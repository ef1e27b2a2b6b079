//! Patches for the page: one attempt's, and that of all the finished tasks of a run.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Serialize;
use workflow::model::{FileChange, Run, Task};
use workflow::text::count;
use workflow::views::Attempt;

use crate::capabilities::git::Git;

const LONGEST_FILE: usize = 500_000;
const LONGEST_PATCH: usize = 5_000_000;

#[derive(Serialize, Default)]
pub struct Change {
    patch: String,
    /// Their blobs tell whether a finding's line still holds.
    files: Vec<FileChange>,
}

pub fn of_attempt(git: &Git, attempt: Attempt) -> Result<String> {
    let base = attempt.base.context("The attempt has no base.")?;
    let command = format!("git diff {base} {}", attempt.tree);
    patch(git, [&base, &attempt.tree], &attempt.files, &command)
}

/// Each file goes from what its first task found to what the last one left.
pub fn of_run(git: &Git, run: &Run) -> Result<Change> {
    let tasks = run.done_in_order();
    let Some(last) = tasks.last().and_then(|it| it.evidence.as_ref()) else {
        return Ok(Change::default());
    };
    let mut files = BTreeMap::<_, FileChange>::new();
    for file in tasks.iter().copied().flat_map(Task::changed_files) {
        let known = files.entry(&file.path).or_insert(file.clone());
        known.after.clone_from(&file.after);
    }
    let files = Vec::from_iter(files.into_values());

    let (git, _objects) = git.looking()?;
    let after = match run.integration() {
        // Tasks that changed one file side by side are merged only there.
        Some(integration) => integration.tip.tree.0.clone(),
        None => git.with(&last.tree, &files)?,
    };
    let before = git.without(&after, &files)?;
    let files = git.changes(&before, &after)?;
    let command = format!("pawl diff --run {}", run.id);
    Ok(Change {
        patch: patch(&git, [&before, &after], &files, &command)?,
        files,
    })
}

/// A file that there is no room for keeps its heading, and names the `command` that prints it.
fn patch(git: &Git, trees: [&str; 2], files: &[FileChange], command: &str) -> Result<String> {
    const START: &str = "\ndiff --git ";
    let paths = Vec::from_iter(files.iter().map(|it| it.path.0.clone()));
    let whole = format!("\n{}", git.patch(trees[0], trees[1], &paths)?);
    let mut shown = String::new();
    for file in whole.trim_end_matches('\n').split(START).skip(1) {
        let room = LONGEST_FILE.min(LONGEST_PATCH.saturating_sub(shown.len()));
        let text = match file.split_once("\n@@ ").filter(|_| file.len() > room) {
            Some((heading, hunks)) => {
                let lines = count(hunks.lines().count(), "line");
                format!(
                    "{heading}\nIts {lines} are too much to show here. `{command}` prints them."
                )
            }
            None => masked(file),
        };
        shown.extend([START, &text]);
    }
    Ok(shown
        .strip_prefix('\n')
        .map_or_else(String::new, |it| format!("{it}\n")))
}

/// A secret of several lines leaves their signs behind, so that the patch keeps its shape.
fn masked(patch: &str) -> String {
    let sign = |line: &str| format!("\n{line:.1}");
    let signs = |secret: &str| secret.split('\n').skip(1).map(sign).collect();
    secrets::redact_keeping(patch, signs).into_owned()
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn a_masked_key_keeps_its_lines() {
        let label = ["RSA PRIVATE", "KEY-----"].join(" ");
        let body = "MIIEowIBAAKCAQEA7bq98fGh2kLmN0pQrStUvWxYz1234567890aBcDeFgHiJkLm";
        let patch =
            format!("@@ -0,0 +1,4 @@\n+-----BEGIN {label}\n+{body}\n+-----END {label}\n+next");
        let expected =
            format!("@@ -0,0 +1,4 @@\n+[redacted private key]\n+\n+-----END {label}\n+next");
        assert_eq!(masked(&patch), expected);
    }
}
