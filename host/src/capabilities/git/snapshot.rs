//! The working tree as a git tree, taken through a private copy of the index.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use workflow::ids::TreeId;

use super::Git;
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
        let index = self.index_of_working_tree()?;
        self.call("write-tree")
            .index(&index.path)
            .line()
            .map(TreeId)
    }

    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.top.join(String::from_utf8_lossy(path).as_ref())
    }

    pub(super) fn index_of_working_tree(&self) -> Result<PrivateIndex> {
        let index = PrivateIndex::empty()?;
        // Starting from the real index keeps tracked files that are also ignored. Its time tells
        // git which entries may hide an edit made in the same second.
        match File::open(self.own_file("index")?) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            real => {
                let mut real = real.context("Can't read git's index")?;
                let mut copy = File::create(&index.path)?;
                std::io::copy(&mut real, &mut copy)?;
                copy.set_modified(real.metadata()?.modified()?)?;
            }
        }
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
        for entry in records(&call(status).bytes()?) {
            let [_, state, _, path @ ..] = entry else {
                continue;
            };
            let path = path.strip_suffix(b"/").unwrap_or(path);
            match state {
                b' ' => {}
                b'D' => record(&mut stated, &format!("0 {}\t", self.hash("")?), path),
                _ => match self.stand_in(&self.on_disk(path), *state == b'?')? {
                    Some(hash) => record(&mut stated, &format!("160000 {hash}\t"), path),
                    None => record(&mut added, "", path),
                },
            }
        }
        update("--replace --index-info", stated)?;
        update("--add --remove --replace --stdin", added)?;
        Ok(index)
    }

    /// For what a tree can't or shouldn't hold, a hash that changes when it does. It is entered as
    /// a submodule.
    fn stand_in(&self, path: &Path, is_untracked: bool) -> Result<Option<String>> {
        let Ok(metadata) = fs::symlink_metadata(path) else {
            return Ok(None);
        };
        if metadata.is_dir() && path.join(".git").exists() {
            self.hash(&Git::new(path, path).snapshot()?).map(Some)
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
        Ok(format!("{:.length$}", sha256(text.as_bytes())))
    }

    /// When a file last changed, by a clock that `touch` can't set back. A file that is gone counts
    /// by its folder.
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

fn change_time(metadata: &fs::Metadata) -> u64 {
    #[cfg(unix)]
    let time = {
        use std::os::unix::fs::MetadataExt;
        let (seconds, nanos) = (metadata.ctime().cast_unsigned(), metadata.ctime_nsec());
        UNIX_EPOCH + std::time::Duration::new(seconds, nanos as u32)
    };
    #[cfg(not(unix))]
    let time = metadata.modified().unwrap_or(UNIX_EPOCH);
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    // A file system that keeps whole seconds has rounded down.
    since.as_millis() as u64 + if since.subsec_nanos() == 0 { 999 } else { 0 }
}
