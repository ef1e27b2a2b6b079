//! Making a worktree or a copy of Pawl's hold a given tree. Only what differs is written.

use std::path::PathBuf;
use std::process::Output;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, ensure};

use super::Git;
use super::filters::LFS;
use super::survey::records;
use crate::capabilities::clock::age;

const FRESH_MARK: &str = "pawl-fresh";
/// A checkout that took this long has written many files.
const LONG_CHECKOUT: Duration = Duration::from_millis(500);

/// How the files that git tracks came to be those of the tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Reset {
    /// A snapshot has just shown that they are.
    Needless,
    Updated,
    /// All were written, and those behind a filter are still as git stores them.
    Unfiltered,
}

/// Paths from the repository's top.
#[derive(Default)]
pub struct Contents {
    /// Files and folders that the tree lacks, ignored or not.
    pub others: Vec<String>,
    /// The submodules, nested repositories and data, of which the tree holds only a hash.
    pub stand_ins: Vec<String>,
    pub has_attributes: bool,
}

impl Git {
    /// With `afresh`, the lines that a filter keeps from git go too.
    pub fn reset_to(&self, tree: &str, afresh: bool) -> Result<Reset> {
        // A git that was killed here leaves its lock behind, and nobody else works in this folder.
        fs::remove_file(self.own_file("index.lock")?).ok();
        let (mut reset, mut settings) = (Reset::Updated, Vec::new());
        if !self.own_file("index")?.exists() {
            // A filter may need a script or a key that is not there yet.
            reset = Reset::Unfiltered;
            for name in self.filter_names()? {
                settings.extend(
                    ["smudge=", "clean=", "process=", "required=false"]
                        .map(|it| format!("filter.{name}.{it}")),
                );
            }
        } else if let files @ [_, ..] = &*if afresh { self.filtered()? } else { Vec::new() } {
            files
                .iter()
                .for_each(|path| drop(fs::remove_file(self.root().join(path))));
        } else if afresh && self.just_seen_as(tree).is_some() {
            self.stage_all(tree)?;
            return Ok(Reset::Needless);
        }
        self.outdate_snapshot();
        let began = Instant::now();
        let read = self.call_with(&settings, "read-tree --reset -u --no-recurse-submodules");
        read.arg(tree).run()?;
        if began.elapsed() > LONG_CHECKOUT {
            fs::write(self.own_file(FRESH_MARK)?, "")?;
        }
        Ok(reset)
    }

    /// Has the next reset write every file.
    pub fn distrust_files(&self) -> Result<()> {
        fs::remove_file(self.own_file("index")?).ok();
        Ok(())
    }

    /// Removes the untracked files that git does not ignore.
    pub fn clean(&self) -> Result<()> {
        self.call("clean --quiet -ffd").run()
    }

    pub fn contents_on_disk(&self) -> Result<Contents> {
        let listed = self
            .call("ls-files -z -t --stage --others --directory")
            .bytes()?;
        let mut contents = Contents {
            has_attributes: memchr::memmem::find(&listed, b".gitattributes\0").is_some(),
            ..Contents::default()
        };
        for entry in records(&listed).filter(|it| !it.starts_with(b"H 100")) {
            let entry = String::from_utf8_lossy(entry);
            if let Some(path) = entry.strip_prefix("? ") {
                contents.others.push(path.trim_end_matches('/').into());
            } else if let Some((_, path)) = entry
                .strip_prefix("H 160000")
                .and_then(|it| it.split_once('\t'))
            {
                contents.stand_ins.push(path.into());
            }
        }
        Ok(contents)
    }

    /// Whether git reads each file back as it wrote it, so that a reset needs no second look.
    pub fn writes_plainly(&self, contents: &Contents) -> Result<bool> {
        let read = self.call("config --get-regexp");
        let (_, settings) = read
            .arg(r"^core\.(autocrlf|ignorecase|symlinks|attributesfile|sparsecheckout)$")
            .answer()?;
        let home = env::home_dir().unwrap_or_default().join(".config");
        let global = env::var_os("XDG_CONFIG_HOME")
            .map_or(home, PathBuf::from)
            .join("git/attributes");
        let files = [
            self.shared_file("info/attributes")?.into(),
            global,
            "/etc/gitattributes".into(),
        ];
        Ok(settings.is_empty() && !contents.has_attributes && !files.iter().any(|it| it.exists()))
    }

    pub fn untrack(&self, paths: &[String]) -> Result<()> {
        self.for_paths(&[], "update-index --force-remove -z --stdin", paths)
    }

    fn for_paths(&self, settings: &[String], words: &str, paths: &[String]) -> Result<()> {
        match paths {
            [] => Ok(()),
            _ => self
                .call_with(settings, words)
                .input(paths.join("\0") + "\0")
                .run(),
        }
    }

    /// Finishes an `Unfiltered` reset. What LFS has not fetched for the original stays a pointer.
    pub fn apply_filters(&self, original: &Git) -> Result<()> {
        if self.filter_names()?.is_empty() {
            return Ok(());
        }
        let tracked = self.call("ls-files -z").records()?;
        let tracked = Vec::from_iter(tracked.iter().map(|it| self.to_project(it)));
        let mut due = Vec::new();
        for (path, name) in self.filters_of(&tracked)? {
            let is_pointer = name == LFS && original.is_unfetched(&path);
            // One that a sparse checkout leaves out is not there.
            if !is_pointer && fs::remove_file(self.root().join(&path)).is_ok() {
                due.push(self.to_repository(&path));
            }
        }
        self.for_paths(
            &self.smudging()?,
            "checkout-index --force --index -z --stdin",
            &due,
        )
    }

    /// A sparse checkout would leave out what has been added or changed beyond its patterns.
    pub fn add_beyond_sparse(&self, original: &Git, tree: &str) -> Result<()> {
        if !self.is_sparse()? {
            return Ok(());
        }
        let mut files = original.changes(&original.head_tree()?, tree)?;
        files.retain(|it| {
            it.after.is_some() && self.root().join(&*it.path).symlink_metadata().is_err()
        });
        let paths = Vec::from_iter(files.iter().map(|it| self.to_repository(&it.path)));
        self.for_paths(
            &[],
            "checkout-index --ignore-skip-worktree-bits -z --stdin",
            &paths,
        )
    }

    /// Only a checkout of Pawl's has the mark. Git reads again each file that is as new as the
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
}
