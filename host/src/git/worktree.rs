//! Linked worktrees: making one, using it again, and taking it off the repository's list.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Git;

const FRESH_MARK: &str = "pawl-fresh";

impl Git {
    pub fn is_worktree(&self) -> bool {
        self.record().is_some_and(|record| record.is_dir())
    }

    /// The folder in the repository that knows of this worktree.
    fn record(&self) -> Option<std::path::PathBuf> {
        Some(
            self.top.join(
                fs::read_to_string(self.top.join(".git"))
                    .ok()?
                    .strip_prefix("gitdir: ")?
                    .trim_end(),
            ),
        )
    }

    /// Registers an empty worktree. Two at once can trip over each other's half-written records.
    pub fn add_worktree(&self, worktree: &Self, commit: &str) -> Result<()> {
        fs::remove_dir_all(&worktree.top).ok();
        let add = [
            "worktree",
            "add",
            "--quiet",
            "--force",
            "--detach",
            "--no-checkout",
        ]
        .map(Path::new);
        self.call(
            add.into_iter()
                .chain([worktree.top.as_path(), Path::new(commit)]),
        )
        .bytes()
        .map(drop)
    }

    /// Makes a worktree of Pawl's hold this commit and nothing else, but for what git ignores.
    pub fn reset_to(&self, commit: &str) -> Result<()> {
        // A git that was killed here leaves its lock behind, and nobody else works in this folder.
        fs::remove_file(self.own_file("index.lock")?).ok();
        self.call(["clean", "--quiet", "-ffd"]).bytes()?;
        self.call([
            "reset",
            "--quiet",
            "--hard",
            "--no-recurse-submodules",
            commit,
        ])
        .bytes()?;
        self.call(["clean", "--quiet", "-ffd"]).bytes()?;
        Ok(fs::write(self.own_file(FRESH_MARK)?, "")?)
    }

    /// Only a worktree of Pawl's has the mark. Git reads again each file that is as new as the index, until the index is written in a later second.
    pub fn settle(&self) -> Result<()> {
        let mark = self.own_file(FRESH_MARK)?;
        if mark
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() >= 1))
        {
            fs::remove_file(mark).ok();
            self.call(["update-index", "-q", "--refresh", "--force-write-index"])
                .output()?;
        }
        Ok(())
    }

    /// The submodules, nested repositories and large files, of which the checked-out tree holds only a hash.
    pub fn stand_ins(&self) -> Result<Vec<String>> {
        let listed = self.call(["ls-files", "-z", "--stage"]).text()?;
        let entries = listed
            .split_terminator('\0')
            .filter(|entry| entry.starts_with("160000"));
        Ok(entries
            .filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned()))
            .collect())
    }

    pub fn untrack(&self, path: &str) -> Result<()> {
        self.call(["update-index", "--force-remove", "--", path])
            .bytes()
            .map(drop)
    }

    /// Not by `git worktree prune`, which would also forget the person's own worktrees on a disk that is unplugged.
    pub fn forget_worktrees_in(&self, folder: &Path) -> Result<()> {
        let records = self
            .call([
                "rev-parse",
                "--path-format=absolute",
                "--git-path",
                "worktrees",
            ])
            .line()?;
        for record in fs::read_dir(&records)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            let named = fs::read_to_string(record.join("gitdir")).unwrap_or_default();
            if crate::targets::lexical(&record.join(named.trim_end())).starts_with(folder) {
                fs::remove_dir_all(record)?;
            }
        }
        fs::remove_dir(records).ok();
        Ok(())
    }
}
