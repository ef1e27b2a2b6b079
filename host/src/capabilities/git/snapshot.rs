//! The working tree as a git tree, taken through a private copy of the index.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use workflow::ids::{Blob, TreeId};

use super::Git;
use super::index::PrivateIndex;
use super::survey::{Reach, Survey};
use super::trees::PATHS_PER_CALL;
use crate::capabilities::clock::change_time;
use crate::capabilities::text::sha256;

/// For how long a snapshot stands in for a look at a tree that only Pawl has had reason to touch.
const JUST_NOW: Duration = Duration::from_secs(2);
/// For how long its tree is taken again, where a survey finds that nothing has changed.
const REMEMBERED: Duration = Duration::from_secs(60);

struct Taken {
    top: PathBuf,
    tree: TreeId,
    at: Instant,
    survey: Survey,
}

/// Each working tree's latest. A call needs several, and each pass over a large tree is slow.
static LATEST: Mutex<Vec<Taken>> = Mutex::new(Vec::new());

impl Git {
    pub fn snapshot(&self) -> Result<TreeId> {
        self.settle()?;
        Ok(self.take(Reach::All)?.0)
    }

    pub fn snapshot_after_checks(&self, since: u64) -> Result<TreeId> {
        let (tree, survey) = self.take(Reach::AllAsItIs)?;
        survey.remove_caches(since)?;
        Ok(tree)
    }

    /// A tree that is right about these files, whatever it holds besides.
    pub(super) fn snapshot_of(&self, paths: &[String]) -> Result<TreeId> {
        if paths.len() > PATHS_PER_CALL {
            return Ok(self.take(Reach::AllAsItIs)?.0);
        }
        let (index, survey) = self.survey(Reach::Only(paths))?;
        self.write_tree(&index, &survey)
    }

    fn take(&self, reach: Reach) -> Result<(TreeId, Survey)> {
        let (index, survey) = self.survey(reach)?;
        let is_same = |it: &Taken| it.at.elapsed() < REMEMBERED && it.survey.is_same_as(&survey);
        let tree = match self.forget_snapshot().filter(is_same) {
            // `git gc` may have removed it.
            Some(last) if self.resolve(&format!("{}^{{tree}}", last.tree))?.is_some() => last.tree,
            _ => self.write_tree(&index, &survey)?,
        };
        let mut all = LATEST.lock();
        all.retain(|it| it.top != self.top && it.at.elapsed() < REMEMBERED);
        all.push(Taken {
            top: self.top.clone(),
            tree: tree.clone(),
            at: Instant::now(),
            survey: survey.clone(),
        });
        Ok((tree, survey))
    }

    fn forget_snapshot(&self) -> Option<Taken> {
        LATEST.lock().extract_if(.., |it| it.top == self.top).next()
    }

    /// To be called once Pawl has written to the working tree.
    pub fn outdate_snapshot(&self) {
        self.forget_snapshot();
    }

    /// The survey of the snapshot that has just shown the working tree to be this one.
    pub(super) fn just_seen_as(&self, tree: &str) -> Option<Survey> {
        let all = LATEST.lock();
        let is_it =
            |it: &&Taken| it.top == self.top && *it.tree == *tree && it.at.elapsed() < JUST_NOW;
        all.iter().find(is_it).map(|it| it.survey.clone())
    }

    /// The working tree is still what its latest snapshot showed, and its index now holds all of it.
    pub(super) fn note_all_staged(&self) {
        for taken in LATEST.lock().iter_mut().filter(|it| it.top == self.top) {
            taken.survey = taken.survey.staged();
        }
    }

    /// What a commit would hold now. In a commit hook, git names the index that it is about to use.
    /// A file in conflict counts as `git add` would stage it.
    pub fn staged(&self) -> Result<TreeId> {
        let real = match std::env::var_os("GIT_INDEX_FILE") {
            Some(named) => self.top.join(named),
            None => self.own_file("index")?,
        };
        let index = PrivateIndex::copy_of(&real)?;
        self.write_tree(&index, &Survey::of_conflicts(&*self.flags(&index)?))
    }

    fn write_tree(&self, index: &PrivateIndex, survey: &Survey) -> Result<TreeId> {
        self.update(index, "--replace --index-info", &survey.stated)?;
        self.update(index, "--add --remove --replace --stdin", &survey.added)?;
        // A sparse, partial clone lacks the files that it has not checked out.
        let write = self.call("write-tree --missing-ok").index(&index.path);
        write.line().map(TreeId)
    }

    pub(super) fn update(&self, index: &PrivateIndex, options: &str, list: &[u8]) -> Result<()> {
        if list.is_empty() {
            return Ok(());
        }
        let update = self.call(&format!("update-index -z {options}"));
        update.index(&index.path).input(list).run()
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
