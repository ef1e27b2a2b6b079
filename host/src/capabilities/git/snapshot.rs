//! The working tree as a git tree, taken through a private copy of the index.

use std::path::PathBuf;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use workflow::ids::{Blob, TreeId};

use super::Git;
use super::call::Call;
use super::index::{HeldIndex, PrivateIndex};
use super::survey::{Reach, Survey, records};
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
    /// Each request has a thread of its own.
    by: ThreadId,
    survey: Survey,
    /// The one that the tree was written from, in a checkout of Pawl's.
    index: Option<HeldIndex>,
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
        let (tree, held) = match self.forget_snapshot().filter(is_same) {
            Some(last) if self.has_tree(&last.tree)? => (last.tree, last.index),
            _ => {
                let tree = self.write_tree(&index, &survey)?;
                let is_useful = !self.is_persons && !survey.added.is_empty();
                (tree, is_useful.then(|| index.held()).transpose()?)
            }
        };
        self.note(tree.clone(), survey.clone(), held);
        Ok((tree, survey))
    }

    fn note(&self, tree: TreeId, survey: Survey, index: Option<HeldIndex>) {
        let mut all = LATEST.lock();
        all.retain(|it| it.top != self.top && it.at.elapsed() < REMEMBERED);
        all.push(Taken {
            top: self.top.clone(),
            tree,
            at: Instant::now(),
            by: thread::current().id(),
            survey,
            index,
        });
    }

    /// The working tree and its index have just been made this tree.
    pub fn note_clean(&self, tree: &str) {
        self.note(TreeId(tree.into()), Survey::default(), None);
    }

    /// As `files`, without another pass where this request has just taken a snapshot. Untracked data may be left out.
    pub fn files_just_seen(&self) -> Result<Vec<String>> {
        let is_own = |it: &&Taken| {
            it.top == self.top && it.by == thread::current().id() && it.at.elapsed() < JUST_NOW
        };
        let Some(new) = LATEST
            .lock()
            .iter()
            .find(is_own)
            .map(|it| it.survey.new.clone())
        else {
            return self.files();
        };
        let mut files =
            Vec::from_iter(records(&new).map(|it| self.to_project(&String::from_utf8_lossy(it))));
        files.retain(|it| !it.starts_with("../"));
        files.extend(Call::new(&self.root(), "ls-files -z --cached").records()?);
        Ok(files)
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

    /// Has the index hold the tree that the working tree has just been seen to be.
    pub(super) fn stage_all(&self, tree: &str) -> Result<()> {
        let taken = self.forget_snapshot().filter(|it| *it.tree == *tree);
        match taken.as_ref().and_then(|it| it.index.as_ref()) {
            Some(index) => index.write_to(&self.own_file("index")?)?,
            None => self.call("read-tree --reset").arg(tree).run()?,
        }
        taken
            .into_iter()
            .for_each(|it| self.note(it.tree, it.survey.staged(), None));
        Ok(())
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

    /// A checksum takes a third of the time, and no other program reads a copy of the person's index.
    fn on_private_index(&self, words: &str) -> Call {
        let settings = self.is_persons.then(|| "index.skipHash=true".to_owned());
        self.call_with(settings.as_slice(), words)
    }

    fn write_tree(&self, index: &PrivateIndex, survey: &Survey) -> Result<TreeId> {
        self.update(index, "--replace --index-info", &survey.stated)?;
        self.update(index, "--add --remove --replace --stdin", &survey.added)?;
        // A sparse, partial clone lacks the files that it has not checked out.
        let write = self
            .on_private_index("write-tree --missing-ok")
            .index(&index.path);
        write.line().map(TreeId)
    }

    pub(super) fn update(&self, index: &PrivateIndex, options: &str, list: &[u8]) -> Result<()> {
        if list.is_empty() {
            return Ok(());
        }
        let update = self.on_private_index(&format!("update-index -z {options}"));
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
