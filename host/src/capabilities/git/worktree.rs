//! Linked worktrees: making one, using it again, and taking it off the repository's list.

use std::fs;
use std::path::Path;
use std::process::Output;

use anyhow::{Result, ensure};
use path_clean::clean;

use super::Git;
use crate::capabilities::clock::age;

const FRESH_MARK: &str = "pawl-fresh";

impl Git {
    pub fn is_worktree(&self) -> bool {
        self.record().is_some_and(|record| record.is_dir())
    }

    /// The folder in the repository that knows of this worktree.
    fn record(&self) -> Option<std::path::PathBuf> {
        let pointer = fs::read_to_string(self.top.join(".git")).ok()?;
        Some(self.top.join(pointer.strip_prefix("gitdir: ")?.trim_end()))
    }

    /// Registers an empty worktree. Two at once can trip over each other's half-written records.
    pub fn add_worktree(&self, worktree: &Self, commit: &str) -> Result<()> {
        fs::remove_dir_all(&worktree.top).ok();
        let add = self.call("worktree add --quiet --force --detach --no-checkout");
        add.arg(&worktree.top).arg(commit).run()
    }

    /// Makes a worktree of Pawl's hold this commit and nothing else, but for what git ignores.
    pub fn reset_to(&self, commit: &str) -> Result<()> {
        // A git that was killed here leaves its lock behind, and nobody else works in this folder.
        fs::remove_file(self.own_file("index.lock")?).ok();
        self.call("clean --quiet -ffd").run()?;
        let reset = self.call("reset --quiet --hard --no-recurse-submodules");
        reset.arg(commit).run()?;
        self.call("clean --quiet -ffd").run()?;
        Ok(fs::write(self.own_file(FRESH_MARK)?, "")?)
    }

    /// Only a worktree of Pawl's has the mark. Git reads again each file that is as new as the
    /// index, until the index is written in a later second.
    pub fn settle(&self) -> Result<()> {
        let mark = self.own_file(FRESH_MARK)?;
        if age(mark.metadata()).as_secs() >= 1 {
            fs::remove_file(mark).ok();
            // With `-q` it fails without a word where the coder's own git holds the index, which
            // costs only time.
            let refresh = self.call("update-index -q --refresh --force-write-index");
            let Output { status, stderr, .. } = refresh.output()?;
            let said = String::from_utf8_lossy(&stderr);
            let is_sound = status.success() || said.is_empty();
            ensure!(is_sound, "git update-index failed: {}", said.trim());
        }
        Ok(())
    }

    /// The submodules, nested repositories and large files, of which the checked-out tree holds
    /// only a hash.
    pub fn stand_ins(&self) -> Result<Vec<String>> {
        let entries = self.call("ls-files -z --stage").records()?;
        let path = |entry: &String| Some(entry.strip_prefix("160000")?.split_once('\t')?.1.into());
        Ok(entries.iter().filter_map(path).collect())
    }

    pub fn untrack(&self, path: &str) -> Result<()> {
        self.call("update-index --force-remove --").arg(path).run()
    }

    /// Not by `git worktree prune`, which would also forget the person's own worktrees on a disk
    /// that is unplugged.
    pub fn forget_worktrees_in(&self, folder: &Path) -> Result<()> {
        let records = self.shared_file("worktrees")?;
        for entry in fs::read_dir(&records).into_iter().flatten().flatten() {
            let record = entry.path();
            let named = fs::read_to_string(record.join("gitdir")).unwrap_or_default();
            if clean(record.join(named.trim_end())).starts_with(folder) {
                fs::remove_dir_all(record)?;
            }
        }
        fs::remove_dir(records).ok();
        Ok(())
    }
}
