//! The commits of a branch, with their patches. It takes a few runs of git, however many there are.

use anyhow::{Context, Result};
use workflow::ids::CommitId;
use workflow::model::{FileChange, LoggedCommit, change_to};
use workflow::text::joined;

use super::Git;
use super::patch_id::{AS_STORED, ids_from};
use super::trees::AS_CHANGES;

impl Git {
    /// Those that `tip` has and `base` lacks, each after its parents. They have no patch or files.
    pub fn commits(&self, base: Option<&CommitId>, tip: &str) -> Result<Vec<LoggedCommit>> {
        let list = self.call("rev-list --topo-order --reverse --no-commit-header --encoding=UTF-8");
        let list = list.args(["--format=%x00%H%x00%T%x00%P%x00%B", tip]);
        let listed = list
            .args(base.map(|it| format!("^{it}")))
            .arg("--")
            .text()?;
        let fields = Vec::from_iter(listed.split('\0').skip(1));
        let commit = |&[id, tree, parents, message]: &[&str; 4]| LoggedCommit {
            id: id.into(),
            tree: tree.into(),
            parents: parents.split_whitespace().map(CommitId::from).collect(),
            message: message.trim_end().into(),
            patch: None,
            files: Vec::new(),
        };
        Ok(fields.as_chunks().0.iter().map(commit).collect())
    }

    pub fn add_patches(&self, commits: &mut [LoggedCommit]) -> Result<()> {
        let (mut merges, mut plain): (Vec<_>, Vec<_>) =
            commits.iter_mut().partition(|it| it.parents.len() > 1);
        self.add_edits_of(&mut merges)?;
        merges.retain(|it| !it.files.is_empty());
        let line =
            |it: &&mut LoggedCommit| joined([&it.id].into_iter().chain(it.parents.first()), " ");
        let plain_lines = Vec::from_iter(plain.iter().map(line));
        let all_lines = Vec::from_iter(plain.iter().chain(&merges).map(line));
        let (ids, listed) = rayon::join(
            || self.patch_ids(&all_lines),
            || {
                let list = self.diff_tree(&format!("--stdin --always --root {AS_CHANGES}"))?;
                list.input(String::from_iter(
                    plain_lines.iter().map(|it| format!("{it}\n")),
                ))
                .text()
            },
        );
        let listed = listed?;
        let mut records = listed.split_terminator('\0').peekable();
        for commit in &mut plain {
            records
                .next_if_eq(&&*commit.id)
                .context("git diff-tree left out a commit")?;
            commit.files = self.changes_in(&mut records)?;
        }
        for (commit, id) in plain.into_iter().chain(merges).zip(ids?) {
            // A merge may have edits of its own, and yet be the same as its first parent.
            let of_none = || (!commit.files.is_empty()).then(|| (*commit.tree).into());
            commit.patch = id.or_else(of_none);
        }
        Ok(())
    }

    /// Gives each merge the files that git would not have merged like this by itself.
    fn add_edits_of(&self, merges: &mut [&mut LoggedCommit]) -> Result<()> {
        if merges.is_empty() {
            return Ok(());
        }
        let settings = self.merging_by_default()?;
        let ids = Vec::from_iter(merges.iter().map(|it| it.id.to_string()));
        let form =
            "--no-walk=unsorted --stdin --format=%H --no-notes --no-color --ignore-submodules=none";
        let remerge = self.call_with(&settings, &format!("log {form} --remerge-diff {AS_STORED}"));
        for (merge, differs) in merges.iter_mut().zip(ids_from(remerge, &ids)?) {
            if differs.is_some() || merge.parents.len() > 2 {
                merge.files = self.edits_of(merge, &settings)?;
            }
        }
        Ok(())
    }

    fn edits_of(&self, merge: &LoggedCommit, settings: &[String]) -> Result<Vec<FileChange>> {
        let (first, others) = merge
            .parents
            .split_first()
            .context("A merge has no parent")?;
        let (mut ours, mut tree, mut conflicts) = (first.to_string(), String::new(), Vec::new());
        for theirs in others {
            let (merged, more) = self.merge_commits(settings, &ours, theirs)?;
            (ours, tree) = (self.commit_of(&merged, Some(&ours))?, merged);
            conflicts.extend(more);
        }
        let mut files = self.changes(&tree, &merge.tree)?;
        for path in conflicts.iter().map(|it| it.as_str().into()) {
            if change_to(&path, &files).is_none() {
                files.push(FileChange {
                    path,
                    before: None,
                    after: None,
                    added: 0,
                    removed: 0,
                });
            }
        }
        Ok(files)
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.call("rev-parse --is-shallow-repository").line()? == "true")
    }

    /// Whether a remote is known to have it.
    pub fn is_pushed(&self, commit: &str) -> Result<bool> {
        let having = self.call("for-each-ref --count=1 --contains");
        Ok(!having.args([commit, "refs/remotes"]).line()?.is_empty())
    }

    /// Newest first.
    pub fn subjects(&self) -> Result<Vec<String>> {
        self.call("log -z -n12 --no-merges --format=%s --ignore-missing HEAD --")
            .records()
    }
}
