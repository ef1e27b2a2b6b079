//! One pass over the working tree, which finds how it differs from the index.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use workflow::paths::kinds;

use super::Git;
use super::index::PrivateIndex;
use crate::capabilities::clock::{LAG_MILLIS, change_time, now};
use crate::capabilities::text::sha256;

const FLAGS_KEPT: usize = 8;

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    All,
    /// The same, where what is new was not put there by the person, and so is not their data.
    AllAsItIs,
    /// These paths, from the repository's top.
    Only(&'a [String]),
}

/// Its lists are of records that each end in a NUL.
#[derive(Clone, Default)]
pub struct Survey {
    /// The entries to be put into the index as they stand, and the files to be read into it.
    pub(super) stated: Vec<u8>,
    pub(super) added: Vec<u8>,
    /// The paths that the index lacks, and those that only it has.
    pub(super) new: Vec<u8>,
    pub(super) gone: Vec<u8>,
    /// Untracked binary caches of tools, which a snapshot leaves out as if git ignored them.
    caches: Vec<PathBuf>,
    /// Changes with the index and with each file to be read. None where one is too new to tell.
    stamp: Option<String>,
}

/// The index's entries that are not plain, each with its letter from `ls-files -v`.
pub(super) struct Flags {
    stamp: String,
    entries: Vec<(u8, Vec<u8>)>,
}

static FLAGS: Mutex<Vec<Arc<Flags>>> = Mutex::new(Vec::new());

impl Survey {
    pub fn remove_caches(&self, since: u64) -> Result<()> {
        for file in &self.caches {
            if file.metadata().is_ok_and(|it| change_time(&it) >= since) {
                fs::remove_file(file)?;
                // This fails where the folder holds something else.
                file.parent()
                    .filter(|it| it.ends_with("__pycache__"))
                    .map(fs::remove_dir);
            }
        }
        Ok(())
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.stamp.is_some()
            && (&self.stamp, &self.stated, &self.added)
                == (&other.stamp, &other.stated, &other.added)
    }

    pub(super) fn staged(&self) -> Self {
        Self {
            caches: self.caches.clone(),
            ..Self::default()
        }
    }

    pub(super) fn of_conflicts(flags: &Flags) -> Self {
        let mut survey = Self::default();
        flags
            .conflicts()
            .for_each(|path| record(&mut survey.added, "", path));
        survey
    }
}

impl Flags {
    /// The paths that have one of these letters.
    pub(super) fn tagged(&self, letters: &'static [u8]) -> impl Iterator<Item = &[u8]> {
        let tagged = self.entries.iter().filter(|it| letters.contains(&it.0));
        tagged.map(|it| it.1.as_slice())
    }

    fn conflicts(&self) -> impl Iterator<Item = &[u8]> {
        self.tagged(b"Mm")
    }
}

pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

pub(super) fn record(list: &mut Vec<u8>, head: &str, path: &[u8]) {
    list.extend(head.bytes().chain(path.iter().copied()).chain([0]));
}

/// An index ends in its checksum, unless a setting leaves that out.
fn stamp_of_index(path: &Path) -> std::io::Result<String> {
    let (mut index, mut checksum) = (File::open(path)?, [0; 20]);
    index.seek(SeekFrom::End(-20))?;
    index.read_exact(&mut checksum)?;
    let metadata = index.metadata()?;
    Ok(format!(
        "{checksum:x?} {} {:?}",
        metadata.len(),
        metadata.modified()?
    ))
}

impl Git {
    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.top.join(String::from_utf8_lossy(path).as_ref())
    }

    pub(super) fn flags(&self, index: &PrivateIndex) -> Result<Arc<Flags>> {
        let stamp = match index.path.exists() {
            true => stamp_of_index(&index.path)?,
            false => String::new(),
        };
        if let Some(known) = FLAGS.lock().iter().find(|it| it.stamp == stamp) {
            return Ok(known.clone());
        }
        let listed = self.call("ls-files -z -v").index(&index.path).bytes()?;
        let flagged = |entry: &[u8]| match entry {
            [letter, _, path @ ..] if *letter != b'H' => Some((*letter, path.to_vec())),
            _ => None,
        };
        let entries = records(&listed).filter_map(flagged).collect();
        let (flags, mut all) = (Arc::new(Flags { stamp, entries }), FLAGS.lock());
        all.insert(0, flags.clone());
        all.truncate(FLAGS_KEPT);
        Ok(flags)
    }

    /// `assume-unchanged` and `skip-worktree` hide edits. A sparse checkout's absent files stay as
    /// they are.
    fn unhide(&self, index: &PrivateIndex, flags: &Flags) -> Result<()> {
        let mut hidden = Vec::new();
        for (letter, path) in &flags.entries {
            let is_there = || self.on_disk(path).symlink_metadata().is_ok();
            if *letter == b'h' || (b"Ss".contains(letter) && is_there()) {
                record(&mut hidden, "", path);
            }
        }
        self.update(index, "--no-assume-unchanged --stdin", &hidden)?;
        self.update(index, "--no-skip-worktree --stdin", &hidden)
    }

    /// With the copy of the index that it is measured from.
    pub(super) fn survey(&self, reach: Reach) -> Result<(PrivateIndex, Survey)> {
        // Starting from the real index keeps tracked files that are also ignored.
        let (index, began) = (self.copy_of_index()?, now());
        let flags = self.flags(&index)?;
        self.unhide(&index, &flags)?;
        let mut status =
            self.call("status --porcelain -z -uall --no-renames --ignore-submodules=none --");
        if let Reach::Only(paths) = reach {
            status = status.args(paths);
        }
        let listed = status.index(&index.path).bytes()?;

        let (mut survey, mut found) = (Survey::default(), Vec::new());
        let conflicts = Vec::from_iter(flags.conflicts());
        for entry in records(&listed) {
            let [_, state, _, path @ ..] = entry else {
                continue;
            };
            let path = path.strip_suffix(b"/").unwrap_or(path);
            let metadata = self.on_disk(path).symlink_metadata().ok();
            // A file in conflict counts as it is on disk, with its markers.
            let is_conflict = conflicts.contains(&path);
            match state {
                b' ' => {}
                b'D' if !is_conflict => {
                    record(&mut survey.stated, &format!("0 {}\t", self.hash("")?), path);
                    record(&mut survey.gone, "", path);
                }
                b'?' if self.is_tool_cache(path) => survey.caches.push(self.on_disk(path)),
                _ => found.push((path, *state == b'?', metadata)),
            }
        }

        let untracked = found.iter().filter_map(|(path, is_untracked, metadata)| {
            let file = metadata
                .as_ref()
                .filter(|it| *is_untracked && it.is_file())?;
            Some((str::from_utf8(path).ok()?, file.len()))
        });
        let data = self.data_among(&Vec::from_iter(untracked), matches!(reach, Reach::All))?;
        let (mut stamp, mut is_settled) = (flags.stamp.clone(), true);
        for (path, is_untracked, metadata) in found {
            let is_data = is_untracked && str::from_utf8(path).is_ok_and(|it| data.contains(it));
            let hash = match &metadata {
                Some(it) if is_data => {
                    Some(self.hash(&format!("{} {:?}", it.len(), it.modified()?))?)
                }
                Some(it) if it.is_dir() => self.nested_state(&self.on_disk(path))?,
                _ => None,
            };
            if let Some(hash) = hash {
                record(&mut survey.stated, &format!("160000 {hash}\t"), path);
                continue;
            }
            record(&mut survey.added, "", path);
            if is_untracked {
                record(&mut survey.new, "", path);
            }
            let changed = metadata.map(|it| (change_time(&it), it.len(), it.modified().ok()));
            is_settled &= cfg!(unix) && changed.is_some_and(|(at, ..)| at + LAG_MILLIS < began);
            stamp += &format!("{changed:?}");
        }
        survey.stamp = is_settled.then(|| sha256(stamp.as_bytes()));
        Ok((index, survey))
    }

    fn is_tool_cache(&self, path: &[u8]) -> bool {
        kinds::is_tool_cache(&String::from_utf8_lossy(path))
            && fs::read(self.on_disk(path))
                .is_ok_and(|it| it.iter().take(64).any(|byte| *byte == 0))
    }

    /// For a repository inside this one, its commit, or else a hash that changes with its files.
    fn nested_state(&self, folder: &Path) -> Result<Option<String>> {
        if !folder.join(".git").exists() {
            return Ok(None);
        }
        let (nested, _objects) = Git::new(folder, folder).storing_aside()?;
        let (tree, commit) = (nested.snapshot()?, nested.resolve("HEAD")?);
        let is_clean = nested.tree_of(commit.as_deref())? == *tree;
        let hash = self.hash(&tree)?;
        let commit = commit.filter(|it| is_clean && it.len() == hash.len());
        Ok(Some(commit.unwrap_or(hash)))
    }
}
