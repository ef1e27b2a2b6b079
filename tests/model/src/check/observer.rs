//! Someone outside Pawl, who keeps a record of their own of what was reviewed and what the person waived.

use std::collections::{BTreeMap, BTreeSet};

use workflow::calls::Settings;
use workflow::config::Check;
use workflow::events::Event;
use workflow::ids::{Fingerprint, RunId, TaskId, TreeId};
use workflow::model::{Fault, Phase, Run, Stage, Task, WaitKind};

use super::scenarios::file_of;
use crate::sim::{Repository, text_in};

/// A file's path and its line.
pub type Content = (String, String);

pub const FILES: [&str; 3] = ["a.txt", "b.txt", "x.txt"];
/// Ends each line that the person writes, which tells it from an agent's.
pub const MINE: &str = "mine";

#[derive(Clone, Default)]
pub struct Observer {
    pub record: Record,
    /// What each change held, so that a waiver of its review can be read.
    changes: BTreeMap<Fingerprint, Vec<Content>>,
    pub has_seen_unproven: bool,
    pub has_seen_reopening: bool,
}

#[derive(Clone, Default, Hash)]
pub struct Record {
    /// What an adversary was shown and passed, or the person let through without that.
    pub reviewed: BTreeSet<Content>,
    /// With no task, for the whole run.
    waived_checks: BTreeSet<(RunId, Option<TaskId>, String)>,
    may_be_empty: BTreeSet<(RunId, TaskId)>,
}

pub fn line_in(tree: &TreeId, path: &str) -> String {
    text_in(tree, path).unwrap().trim_end().into()
}

pub fn fails(check: &Check, line: &str) -> bool {
    line.contains(check.run.strip_prefix("grep ").unwrap())
}

fn is_agents(line: &str) -> bool {
    line != "0" && !line.ends_with(MINE)
}

/// The new lines of the diff in a reviewer's brief.
pub fn shown_in(brief: &str) -> Vec<Content> {
    let one = |part: &str| {
        let (path, rest) = part.split_once(' ')?;
        let line = rest.lines().find_map(|it| it.strip_prefix('+'))?;
        Some((path.into(), line.into()))
    };
    brief
        .split("diff --git a/")
        .skip(1)
        .filter_map(one)
        .collect()
}

impl Observer {
    pub fn see(&mut self, repository: &Repository, run: &Run, event: &Event) {
        match event {
            Event::Examined { evidence, .. } => {
                let paths = evidence.files.iter().map(|it| &it.path);
                let held = paths.map(|it| (it.0.clone(), line_in(&evidence.tree, it)));
                self.changes
                    .insert(evidence.fingerprint.clone(), held.collect());
            }
            Event::Reopened(Some(_)) => self.has_seen_reopening = true,
            Event::Completed(id) => {
                let task = run.task(id).unwrap();
                let tree = repository.tree(task.worktree_id());
                self.has_seen_unproven |= !self.record.proves_task(run, task, tree);
            }
            Event::Ended(ending) if ending.phase == Phase::Done && !run.has_ended() => {
                self.has_seen_unproven |= !self.record.proves_run(run, repository.tree(None));
            }
            _ => {}
        }
    }

    /// Notes what `pawl waive` names for someone who has read how the run stands.
    pub fn note_waiver(
        &mut self,
        repository: &Repository,
        run: &Run,
        task: Option<&TaskId>,
        check: Option<&str>,
    ) {
        let (record, id) = (&mut self.record, run.id.clone());
        if run.has_ended() {
            let left = |path: &str| (path.into(), line_in(repository.tree(None), path));
            return record.reviewed.extend(FILES.map(left));
        }
        let wait = run.wait_on(task);
        if let Some(check) = check.or(wait.and_then(|it| it.check.as_deref())) {
            record.waived_checks.insert((id, None, check.into()));
            return;
        }
        let has_failed = |it: &&Task| it.stage == Stage::Code && !it.failures.is_empty();
        let Some(task) = task.map_or(run.running().find(has_failed), |id| run.task(id)) else {
            return;
        };
        let change = match (wait.map(|it| it.kind), task.failures.last()) {
            (Some(WaitKind::Errors), _) if task.stage == Stage::Review => task.fingerprint(),
            (None | Some(WaitKind::Exhausted), Some(failure)) => {
                let task = task.id().clone();
                match failure.fault {
                    Fault::Checks => drop(record.waived_checks.insert((
                        id,
                        Some(task),
                        failure.subjects[0].clone(),
                    ))),
                    Fault::Empty => drop(record.may_be_empty.insert((id, task))),
                    _ => {}
                }
                (failure.fault == Fault::Review).then_some(&failure.fingerprint)
            }
            _ => None,
        };
        record
            .reviewed
            .extend(change.into_iter().flat_map(|it| self.changes[it].clone()));
    }
}

/// These go by the files and the record, and never by the run's own evidence.
impl Record {
    /// With no task, a waiver for any of the run's tasks counts.
    fn passes(&self, run: &Run, task: Option<&TaskId>, line: &str) -> bool {
        let is_waived = |check: &Check| {
            self.waived_checks.iter().any(|(id, only, name)| {
                (id, name) == (&run.id, &check.name)
                    && only.as_ref().zip(task).is_none_or(|(a, b)| a == b)
            })
        };
        run.config
            .checks
            .iter()
            .all(|it| !fails(it, line) || is_waived(it))
    }

    fn proves_task(&self, run: &Run, task: &Task, tree: &TreeId) -> bool {
        let (id, base) = (task.id(), &task.baseline.as_ref().unwrap().base);
        // What its coder wrote is the task's, whether or not Pawl has it in scope.
        let is_own = |path: &&str| {
            task.spec.files.iter().any(|it| it == path)
                || (*path == file_of(id) && is_agents(&line_in(tree, path)))
        };
        let has_changed = |path: &str| line_in(tree, path) != line_in(base, path);
        let is_proven = |path: &str| {
            let line = line_in(tree, path);
            !(has_changed(path) || is_agents(&line))
                || (self.passes(run, Some(id), &line)
                    && self.reviewed.contains(&(path.into(), line)))
        };
        match FILES.into_iter().any(has_changed) {
            true => FILES.into_iter().filter(is_own).all(is_proven),
            false => self.may_be_empty.contains(&(run.id.clone(), id.clone())),
        }
    }

    /// The person's tree, with no waiver of a check.
    pub fn proves_tree(&self, repository: &Repository) -> bool {
        let config = repository.current().unwrap();
        FILES.into_iter().all(|path| {
            let line = line_in(repository.tree(None), path);
            config.checks.iter().all(|it| !fails(it, &line))
                && (line == line_in(&repository.committed, path)
                    || self.reviewed.contains(&(path.into(), line)))
        })
    }

    fn proves_run(&self, run: &Run, persons: &TreeId) -> bool {
        let is_on_branch = run.in_worktrees() && run.landed().is_none();
        let is_green = |path: &str| is_on_branch || self.passes(run, None, &line_in(persons, path));
        let is_proven = |path: &str| {
            run.integration().is_none_or(|it| {
                let line = line_in(&it.tip.tree, path);
                self.passes(run, None, &line)
                    && (line == line_in(&it.origin, path)
                        || self.reviewed.contains(&(path.into(), line)))
            })
        };
        run.tasks.iter().all(|it| it.status.is_done())
            && FILES.into_iter().all(|it| is_green(it) && is_proven(it))
    }
}
