//! Files that git stores in another form than they have on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use workflow::text::lists::{listed, starts_with_any};

use super::Git;
use super::trees::id_of;

pub(super) const LFS: &str = "lfs";
const POINTER: &[u8; 23] = b"version https://git-lfs";
/// In git's folder, besides the names in capitals. LFS finds its objects by itself.
const GITS_OWN: &str = "branches commondir config config.worktree description gc.log gc.pid gitdir \
                        hooks index info lfs locked logs modules objects packed-refs refs reftable \
                        remotes rr-cache sequencer shallow worktrees";
const MOST_KEYS: usize = 100;
const LARGEST_KEY: u64 = 1 << 20;

impl Git {
    pub fn stored(&self, blob: &str) -> Result<Vec<u8>> {
        self.call("cat-file blob").arg(id_of(blob)).bytes()
    }

    /// The same, without fetching what a partial clone lacks.
    pub fn stored_here(&self, blob: &str) -> Result<Vec<u8>> {
        self.call("cat-file blob")
            .arg(id_of(blob))
            .offline()
            .bytes()
    }

    pub fn as_checked_out(&self, blob: &str, path: &str) -> Result<Vec<u8>> {
        let path = format!("--path={}", self.to_repository(path));
        self.call("cat-file --filters")
            .args([&path, id_of(blob)])
            .bytes()
    }

    /// The object that git would store for these bytes at this path.
    pub(super) fn stored_id(&self, bytes: &[u8], path: &str) -> Result<String> {
        let path = format!("--path={}", self.to_repository(path));
        self.call("hash-object --stdin")
            .arg(path)
            .input(bytes)
            .line()
    }

    /// The same for files as they are on disk.
    pub fn stored_ids(&self, paths: &[String]) -> Result<BTreeMap<String, String>> {
        let mut ids = BTreeMap::new();
        for some in paths.chunks(super::trees::PATHS_PER_CALL) {
            let hash = self
                .call("hash-object --")
                .args(some.iter().map(|it| self.to_repository(it)));
            ids.extend(
                some.iter()
                    .cloned()
                    .zip(hash.text()?.lines().map(String::from)),
            );
        }
        Ok(ids)
    }

    /// Those of these paths that go through a filter, each with its name.
    pub(super) fn filters_of(&self, paths: &[String]) -> Result<Vec<(String, String)>> {
        let asked: String = paths
            .iter()
            .map(|it| self.to_repository(it) + "\0")
            .collect();
        let answers = self
            .call("check-attr -z --stdin filter")
            .input(asked)
            .records()?;
        let filtered = |answer: &[String]| match answer {
            [path, _, name] if !["unspecified", "unset"].contains(&name.as_str()) => {
                Some((self.to_project(path), name.clone()))
            }
            _ => None,
        };
        Ok(answers.chunks(3).filter_map(filtered).collect())
    }

    /// The names of the filters that are set up, here or for the whole machine.
    pub(super) fn filter_names(&self) -> Result<BTreeSet<String>> {
        let keys = self.config_keys(r"^filter\..*\.(clean|smudge|process)$")?;
        let name = |key: &String| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.into());
        Ok(keys.iter().filter_map(name).collect())
    }

    /// All the working tree's files that go through a filter. That of LFS is left out: it drops
    /// nothing.
    pub fn filtered(&self) -> Result<Vec<String>> {
        if self.filter_names()?.iter().all(|it| it == LFS) {
            return Ok(Vec::new());
        }
        let all = self.filters_of(&self.files()?)?.into_iter();
        Ok(all
            .filter(|(_, name)| name != LFS)
            .map(|(path, _)| path)
            .collect())
    }

    /// The settings under which LFS writes a file's content, where the person has it write pointers.
    pub fn smudging(&self) -> Result<Vec<String>> {
        let own = self.call("config --get filter.lfs.smudge").line_if_any()?;
        let settings = [
            "smudge=git-lfs smudge -- %f",
            "process=git-lfs filter-process",
        ];
        let skips = own.is_some_and(|it| it.contains("--skip"));
        Ok(settings
            .iter()
            .filter(|_| skips)
            .map(|it| format!("filter.lfs.{it}"))
            .collect())
    }

    /// Whether LFS has this file of the working tree's only as a pointer, so that reading its
    /// content would take the network.
    pub(super) fn is_unfetched(&self, path: &str) -> bool {
        let mut start = [0; POINTER.len()];
        let read = File::open(self.root().join(path)).and_then(|mut it| it.read_exact(&mut start));
        read.is_ok() && start == *POINTER
    }

    /// Gives another checkout what filters keep in git's folder, as git-crypt does its keys.
    pub(super) fn pass_keys_on(&self, other: &Git) -> Result<()> {
        if self.filter_names()?.iter().all(|it| it == LFS) {
            return Ok(());
        }
        let is_gits = |name: &str| {
            listed(GITS_OWN, name)
                || name.starts_with(char::is_uppercase)
                || starts_with_any(name, "sharedindex. rebase- pawl-")
                || name.ends_with(".lock")
        };
        let (from, to) = (self.own_file("")?, other.own_file("")?);
        for entry in fs::read_dir(&from)? {
            let entry = entry?;
            if is_gits(&entry.file_name().to_string_lossy()) {
                continue;
            }
            let files = WalkDir::new(entry.path())
                .into_iter()
                .flatten()
                .filter(|it| it.file_type().is_file());
            let is_small = |it: &DirEntry| it.metadata().is_ok_and(|it| it.len() <= LARGEST_KEY);
            for file in files.take(MOST_KEYS).filter(is_small) {
                let copy = to.join(file.path().strip_prefix(&from)?);
                copy.parent().map(fs::create_dir_all).transpose()?;
                fs::remove_file(&copy).ok();
                fs::copy(file.path(), copy)?;
            }
        }
        Ok(())
    }
}

/// The size of the file that an LFS pointer stands for.
pub(super) fn size_behind(pointer: &[u8]) -> Option<usize> {
    let mut lines = str::from_utf8(pointer.strip_prefix(POINTER)?).ok()?.lines();
    lines.find_map(|line| line.strip_prefix("size ")?.parse().ok())
}
