//! Where a rule runs checks, as if it could wait for them.
//!
//! The rule is run from its start after each job. The bench answers from the jobs that have been
//! performed, and breaks the rule off at the first that has not.

use std::collections::BTreeSet;

use crate::calls::{Draft, Flow, Stop, Trees};
use crate::config::Check;
use crate::ids::{FilePath, TreeId, WorktreeId};
use crate::model::{
    CheckJob, CheckReport, CheckResult, Checkout, Effect, Entry, FileChange, Job, JobResult,
    Performed, Run, Site, Task, change_to,
};
use crate::paths;
use crate::rules::recorded;
use crate::text::words;

/// Why a rule can't go on.
#[derive(derive_more::From)]
pub enum Break {
    Needs(Box<Effect>),
    /// The tree is no longer the one that was being checked.
    Moved,
    Stopped(Stop),
}

impl From<String> for Break {
    fn from(why: String) -> Self {
        Self::Stopped(why.into())
    }
}

pub type Benched<T> = Result<T, Break>;

pub struct Bench<'a> {
    pub git: &'a dyn Trees,
    pub run: &'a Run,
    performed: Vec<Performed>,
    pub worktree: Option<WorktreeId>,
    /// What that worktree, or else the person's tree, holds now.
    pub tree: TreeId,
    /// The change that is checked. What is written to its files stays in it.
    pub change: Vec<FileChange>,
    /// Files as the person saved them, which are theirs even where they are in the change.
    pub persons: Vec<Entry>,
    /// Whether what the checks write may join the change. Otherwise it is put back.
    pub keeps_outputs: bool,
    /// What the checks have written, and what the person has saved meanwhile.
    pub outputs: Vec<FilePath>,
    pub saved: Vec<FilePath>,
}

impl Draft<'_> {
    /// Takes a job's result, and gives it after those that led to it.
    pub fn close_after(&mut self, job: &Job, earlier: &[Performed]) -> Flow<Vec<Performed>> {
        let effect = job.effect.clone();
        let latest = self.close(job)?.map(|result| Performed { effect, result });
        Ok(earlier.iter().cloned().chain(latest).collect())
    }
}

impl<'a> Bench<'a> {
    pub fn new(git: &'a dyn Trees, run: &'a Run, tree: &TreeId, performed: &[Performed]) -> Self {
        Self {
            git,
            run,
            performed: performed.into(),
            worktree: None,
            tree: tree.clone(),
            change: Vec::new(),
            persons: Vec::new(),
            keeps_outputs: true,
            outputs: Vec::new(),
            saved: Vec::new(),
        }
    }

    /// Each job that was performed answers once.
    pub fn perform(&mut self, effect: Effect) -> Benched<JobResult> {
        match self.performed.iter().position(|it| it.effect == effect) {
            Some(position) => Ok(self.performed.remove(position).result),
            None => Err(Box::new(effect).into()),
        }
    }

    fn report(&mut self, job: CheckJob) -> Benched<CheckReport> {
        match self.perform(Effect::Checks(job))? {
            JobResult::Checked(report) => Ok(report),
            _ => Err(String::from("A job has no report of its checks.").into()),
        }
    }

    /// A job that runs each of these checks on a copy of a tree, whatever the others come to.
    pub fn on_copy(&self, tree: &TreeId, checks: &[Check]) -> CheckJob {
        CheckJob {
            site: Site::Copy {
                of: self.worktree.clone(),
                without: Vec::new(),
            },
            tree: tree.clone(),
            checks: checks.into(),
            tolerated: checks.iter().map(|it| it.name.clone()).collect(),
            seconds: None,
            since: self.run.started_at,
        }
    }

    pub fn results(&mut self, job: CheckJob) -> Benched<Vec<CheckResult>> {
        Ok(self.report(job)?.results)
    }

    /// The same, from the project's records where they have every result.
    pub fn cached_results(&mut self, job: CheckJob) -> Benched<Vec<CheckResult>> {
        let look_up = |check| recorded::result(self.git, &job.site, &job.tree, check);
        let known: Option<Vec<CheckResult>> =
            job.checks.iter().map(look_up).collect::<Flow<_>>()?;
        match (self.results(job), known) {
            (Err(Break::Needs(_)), Some(known)) => Ok(known),
            (results, _) => results,
        }
    }

    /// Runs checks where the change is, up to the first red one that is not tolerated.
    pub fn check(&mut self, checks: &[Check], tolerated: &[String]) -> Benched<Vec<CheckResult>> {
        let job = CheckJob {
            site: Site::of(self.worktree.as_ref()),
            tolerated: tolerated.into(),
            ..self.on_copy(&self.tree, checks)
        };
        let report = self.report(job.clone())?;
        let written = self.git.changes(&self.tree, &report.after)?;
        let (mut by_checks, is_sure) = self.written_by_checks(&job, &report, &written)?;
        // What a snapshot holds only a hash of can be neither reviewed nor put back.
        by_checks.retain(|file| !file.is_opaque());
        let is_saved = |file: &&FileChange| !file.is_among(&by_checks);
        let saved = written.iter().filter(is_saved).map(|it| it.path.clone());
        self.saved.extend(saved);

        let mut unwanted = Vec::new();
        for file in by_checks {
            let is_foreign = !self.keeps_outputs || self.is_persons(&file)?;
            match is_foreign && (is_sure || paths::is_protected(&file.path)) {
                true => unwanted.push(file),
                false => self.outputs.push(file.path),
            }
        }
        self.tree = report.after;
        self.put_back(&unwanted)?;
        let is_in_change = |path: &FilePath| change_to(path, &self.change).is_some();
        if !self.outputs.is_empty() || self.saved.iter().any(is_in_change) {
            return Err(Break::Moved);
        }
        Ok(report.results)
    }

    /// Those of these changes, which the tree holds, that the checks make by themselves.
    pub fn made_by(&mut self, checks: &[Check], files: &[FileChange]) -> Benched<Vec<FileChange>> {
        if checks.is_empty() || files.is_empty() {
            return Ok(Vec::new());
        }
        let without = self.git.without(&self.tree, files)?;
        let after = self.report(self.on_copy(&without, checks))?.after;
        let mut made = self.git.changes(&without, &after)?;
        made.retain(|it| files.contains(it));
        Ok(made)
    }

    pub fn put_back(&mut self, files: &[FileChange]) -> Benched<()> {
        if !files.is_empty() {
            let after = self.git.without(&self.tree, files)?;
            let checkout = Checkout::new(self.worktree.as_ref(), self.tree.clone(), after.clone());
            self.perform(Effect::Checkout(checkout))?;
            self.tree = after;
        }
        Ok(())
    }

    /// With whether that is sure. In the person's tree they may have saved a file meanwhile, which
    /// is then one that the same checks leave alone on a copy.
    fn written_by_checks(
        &mut self,
        job: &CheckJob,
        report: &CheckReport,
        written: &[FileChange],
    ) -> Benched<(Vec<FileChange>, bool)> {
        if self.worktree.is_some() || self.only_tidies_the_change(written)? {
            return Ok((written.into(), true));
        }
        let ran = job.checks.get(..report.results.len()).unwrap_or_default();
        let there = self.report(self.on_copy(&job.tree, ran))?;
        let statuses = |it: &CheckReport| Vec::from_iter(it.results.iter().map(|it| it.status));
        let rewritten = self.git.changes(&job.tree, &there.after)?;
        // A copy that fares worse may not have got as far as writing.
        let is_green = report.results.iter().all(CheckResult::passed);
        if is_green && statuses(&there) != statuses(report) {
            return Ok((written.into(), false));
        }
        let mut by_checks = Vec::new();
        for file in written {
            let is_saved_too = |twin: &FileChange| twin.after != file.after;
            match change_to(&file.path, &rewritten) {
                Some(twin) if is_saved_too(twin) && self.is_persons(file)? => {}
                Some(_) => by_checks.push(file.clone()),
                None => {}
            }
        }
        Ok((by_checks, true))
    }

    fn is_own(&self, file: &FileChange) -> bool {
        file.is_among(&self.change) && !self.persons.contains(&file.entry_before())
    }

    /// Then it matters little who wrote it, since no word of the person's is among it.
    fn only_tidies_the_change(&self, written: &[FileChange]) -> Flow<bool> {
        for file in written {
            if !self.keeps_outputs || !self.is_own(file) {
                return Ok(false);
            }
            if !self.run.config.is_derived(&file.path) {
                let texts = self.git.texts([&file.before, &file.after])?;
                let [old, new] = texts.map(|it| BTreeSet::from_iter(words(&it)));
                if !new.is_subset(&old) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether a file that a check rewrote is Pawl's, or one that the person is editing.
    fn is_persons(&self, file: &FileChange) -> Flow<bool> {
        let is_reviewed = |task: &Task| file.is_among(task.changed_files());
        if paths::is_protected(&file.path) {
            return Ok(true);
        }
        if self.is_own(file)
            || self.run.config.is_derived(&file.path)
            || self.run.done().any(is_reviewed)
        {
            return Ok(false);
        }
        match change_to(&file.path, &self.git.uncommitted(&self.tree)?) {
            Some(edit) => Ok(recorded::persons_part(self.git, edit)?.is_some()),
            None => Ok(false),
        }
    }
}
