//! Where the person's HEAD is, and what they have done to it.

use anyhow::Result;

use super::Git;
use crate::wasm::model::Head;

const UNDER_WAY: &[(&str, &str)] = &[
    ("MERGE_HEAD", "a merge"),
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
];

impl Git {
    pub fn head(&self) -> Result<Head> {
        Ok(Head {
            branch: self
                .call(["symbolic-ref", "--quiet", "--short", "HEAD"])
                .line_if_any()?,
            commit: self
                .call(["rev-parse", "--quiet", "--verify", "HEAD"])
                .line_if_any()?,
        })
    }

    /// The project's files in the latest commits, newest first. The first commit, which adds everything, is left out.
    pub fn recent_files(&self) -> Result<Vec<String>> {
        let log = [
            "log",
            "-z",
            "-n30",
            "--min-parents=1",
            "--name-only",
            "--no-renames",
            "--format=",
        ];
        Ok(self
            .call(log)
            .text()?
            .split_terminator('\0')
            .take(500)
            .map(|path| self.to_project(path))
            .collect())
    }

    pub fn tree_of(&self, head: &Head) -> Result<String> {
        match &head.commit {
            Some(commit) => self
                .call(["rev-parse", &format!("{commit}^{{tree}}")])
                .line(),
            None => self.empty_tree(),
        }
    }

    pub fn moved_since(&self, old: &Head) -> Result<Option<String>> {
        for (marker, what) in UNDER_WAY {
            if self.own_file(marker)?.exists() {
                return Ok(Some(format!("{what} is under way")));
            }
        }
        let new = self.head()?;
        if new.branch != old.branch {
            let name = |head: &Head| {
                head.branch
                    .as_ref()
                    .map_or("a detached HEAD".into(), |name| format!("branch {name}"))
            };
            return Ok(Some(format!(
                "the person switched from {} to {}",
                name(old),
                name(&new)
            )));
        }
        if new.commit == old.commit {
            return Ok(None);
        }
        // The branch's own log leaves out visits to other branches.
        let name = new
            .branch
            .map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let log = self
            .call(["reflog", "show", "-n500", "--format=%H %gs", &name, "--"])
            .line_if_any()?
            .unwrap_or_default();
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        let mut since = entries.take_while(|(commit, _)| Some(*commit) != old.commit.as_deref());
        let is_commit = |what: &str| {
            ["commit:", "commit (amend)", "commit (initial)"]
                .iter()
                .any(|it| what.starts_with(it))
        };
        if let Some((_, what)) = since.find(|(_, what)| !is_commit(what)) {
            return Ok(Some(format!("the person moved the branch ({what})")));
        }
        let Some(old) = old.commit.as_ref().filter(|_| log.is_empty()) else {
            return Ok(None);
        };
        let is_ahead = self
            .call(["merge-base", "--is-ancestor", old, "HEAD"])
            .line_if_any()?
            .is_some();
        Ok((!is_ahead).then(|| "the person rewrote the branch".into()))
    }
}
