//! The working tree as a git tree, taken through a private copy of the index.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use tempfile::TempDir;
use workflow::ids::{Blob, TreeId};
use workflow::paths::kinds;

use super::Git;
use crate::capabilities::clock::change_time;
use crate::capabilities::text::sha256;

/// An untracked file above this size is kept out of `.git`.
const LARGEST_UNTRACKED: u64 = 20 << 20;

pub struct PrivateIndex {
    pub path: PathBuf,
    _folder: TempDir,
}

impl PrivateIndex {
    pub fn empty() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("pawl-index").tempdir()?;
        Ok(Self {
            path: folder.path().join("index"),
            _folder: folder,
        })
    }

    /// It keeps the real one's time, which tells git which entries may hide an edit made in the
    /// same second.
    pub fn copy_of(real: &Path) -> Result<Self> {
        let index = Self::empty()?;
        copy_index(real, &index.path)?;
        Ok(index)
    }
}

pub(super) fn copy_index(real: &Path, to: &Path) -> Result<()> {
    match File::open(real) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        real => {
            let (mut real, mut copy) = (real.context("Can't read git's index")?, File::create(to)?);
            std::io::copy(&mut real, &mut copy)?;
            copy.set_modified(real.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

/// How long a snapshot's survey stands in for another of the same tree.
const SURVEY_LIFE: Duration = Duration::from_secs(2);

/// The latest snapshot's. Checks begin right after one, and a second pass over a large tree is slow.
static LATEST: Mutex<Option<(PathBuf, TreeId, Instant, Survey)>> = Mutex::new(None);

/// How the working tree's list of files differs from the index's.
pub struct Survey {
    /// Paths, each ended by a NUL.
    pub new: Vec<u8>,
    pub gone: Vec<u8>,
    /// Untracked binary caches of tools, which a snapshot leaves out as if git ignored them.
    caches: Vec<PathBuf>,
}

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
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|record| !record.is_empty())
}

fn record(list: &mut Vec<u8>, head: &str, path: &[u8]) {
    list.extend(head.bytes().chain(path.iter().copied()).chain([0]));
}

impl Git {
    pub fn snapshot(&self) -> Result<TreeId> {
        self.settle()?;
        let (index, survey) = self.survey()?;
        let tree = self.write_tree(&index)?;
        *LATEST.lock() = Some((self.top.clone(), tree.clone(), Instant::now(), survey));
        Ok(tree)
    }

    /// Of the working tree, which has just been seen to be this one.
    pub(super) fn survey_of(&self, tree: &TreeId) -> Result<Survey> {
        let latest = LATEST
            .lock()
            .take_if(|it| it.0 == self.top && it.1 == *tree);
        match latest {
            Some((.., at, survey)) if at.elapsed() < SURVEY_LIFE => Ok(survey),
            _ => Ok(self.survey()?.1),
        }
    }

    pub fn snapshot_after_checks(&self, since: u64) -> Result<TreeId> {
        let (index, survey) = self.survey()?;
        survey.remove_caches(since)?;
        self.write_tree(&index)
    }

    /// What a commit would hold now. In a commit hook, git names the index that it is about to use.
    pub fn staged(&self) -> Result<TreeId> {
        let real = match std::env::var_os("GIT_INDEX_FILE") {
            Some(named) => self.top.join(named),
            None => self.own_file("index")?,
        };
        self.write_tree(&PrivateIndex::copy_of(&real)?)
    }

    pub(super) fn write_tree(&self, index: &PrivateIndex) -> Result<TreeId> {
        self.call("write-tree")
            .index(&index.path)
            .line()
            .map(TreeId)
    }

    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.top.join(String::from_utf8_lossy(path).as_ref())
    }

    /// With an index that holds the working tree.
    pub(super) fn survey(&self) -> Result<(PrivateIndex, Survey)> {
        // Starting from the real index keeps tracked files that are also ignored.
        let index = PrivateIndex::copy_of(&self.own_file("index")?)?;
        let call = |words: &str| self.call(words).index(&index.path);
        let update = |options: &str, list: Vec<u8>| match list.is_empty() {
            true => Ok(()),
            false => call(&format!("update-index -z {options}"))
                .input(list)
                .run(),
        };

        let mut hidden = Vec::new();
        for entry in records(&call("ls-files -z -v").bytes()?) {
            match entry {
                [b'M' | b'm', _, path @ ..] => {
                    bail!(
                        "{} has an unresolved conflict. Resolve it or abort the merge first.",
                        String::from_utf8_lossy(path)
                    )
                }
                // `assume-unchanged` and `skip-worktree` hide edits. A sparse checkout's absent
                // files stay as they are.
                [b'h', _, path @ ..] => record(&mut hidden, "", path),
                [b'S' | b's', _, path @ ..] if self.on_disk(path).symlink_metadata().is_ok() => {
                    record(&mut hidden, "", path)
                }
                _ => {}
            }
        }
        update("--no-assume-unchanged --stdin", hidden.clone())?;
        update("--no-skip-worktree --stdin", hidden)?;

        let status = "status --porcelain -z -uall --no-renames --ignore-submodules=none";
        let (mut stated, mut added) = (Vec::new(), Vec::new());
        let (mut new, mut gone, mut caches) = (Vec::new(), Vec::new(), Vec::new());
        for entry in records(&call(status).bytes()?) {
            let [_, state, _, path @ ..] = entry else {
                continue;
            };
            let path = path.strip_suffix(b"/").unwrap_or(path);
            match state {
                b' ' => {}
                b'D' => {
                    record(&mut stated, &format!("0 {}\t", self.hash("")?), path);
                    record(&mut gone, "", path);
                }
                b'?' if self.is_tool_cache(path) => caches.push(self.on_disk(path)),
                _ => match self.stand_in(&self.on_disk(path), *state == b'?')? {
                    Some(hash) => record(&mut stated, &format!("160000 {hash}\t"), path),
                    None => {
                        record(&mut added, "", path);
                        if *state == b'?' {
                            record(&mut new, "", path);
                        }
                    }
                },
            }
        }
        update("--replace --index-info", stated)?;
        update("--add --remove --replace --stdin", added)?;
        Ok((index, Survey { new, gone, caches }))
    }

    fn is_tool_cache(&self, path: &[u8]) -> bool {
        kinds::is_tool_cache(&String::from_utf8_lossy(path))
            && fs::read(self.on_disk(path))
                .is_ok_and(|it| it.iter().take(64).any(|byte| *byte == 0))
    }

    /// For what a tree can't or shouldn't hold, a hash that changes when it does. It is entered as
    /// a submodule.
    fn stand_in(&self, path: &Path, is_untracked: bool) -> Result<Option<String>> {
        let Ok(metadata) = fs::symlink_metadata(path) else {
            return Ok(None);
        };
        if metadata.is_dir() && path.join(".git").exists() {
            let nested = Git::new(path, path);
            let (tree, commit) = (nested.snapshot()?, nested.head()?.commit);
            let is_clean = nested.tree_of(commit.as_deref())? == *tree;
            let hash = self.hash(&tree)?;
            let commit = commit.filter(|it| is_clean && it.len() == hash.len());
            Ok(Some(commit.map_or(hash, |it| it.0)))
        } else if is_untracked && metadata.len() > LARGEST_UNTRACKED {
            self.hash(&format!("{} {:?}", metadata.len(), metadata.modified()?))
                .map(Some)
        } else {
            Ok(None)
        }
    }

    /// Some id of the length that this repository uses, and the same for the same text.
    pub(super) fn hash(&self, text: &str) -> Result<String> {
        let length = match self.id_length.get() {
            Some(length) => *length,
            None => {
                let length = self.empty_tree()?.len();
                *self.id_length.get_or_init(|| length)
            }
        };
        Ok(format!(
            "{:.length$}",
            Blob::STAND_IN.to_owned() + &sha256(text.as_bytes())
        ))
    }

    /// A file that is gone counts by its folder.
    pub fn changed_at(&self, path: &str) -> Result<u64> {
        let path = self.top.join(self.to_repository(path));
        if path.join(".git").exists() {
            let nested = Git::new(&path, &path);
            let later = |latest: u64, file: &String| Ok(latest.max(nested.changed_at(file)?));
            return nested.files()?.iter().try_fold(0, later);
        }
        let nearest = path.ancestors().find_map(|it| it.symlink_metadata().ok());
        Ok(nearest.map_or(0, |metadata| change_time(&metadata)))
    }
}
