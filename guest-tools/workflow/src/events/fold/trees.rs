//! The part of the fold for worktrees, and the trees that a change is measured by.

use std::mem::take;

use crate::events::event::{Based, Observed};
use crate::ids::{TaskId, WorktreeId};
use crate::model::{
    Baseline, Commit, FileChange, Integration, Landed, Run, Stage, Task, Workspace, Worktree,
};

impl Run {
    pub(super) fn isolate(&mut self, tip: Commit) {
        self.workspace = Workspace::Worktrees(Box::new(Integration {
            origin: tip.tree.clone(),
            tip,
            checks: None,
            is_approved: false,
            landing: None,
            is_forced: false,
            landed: None,
        }));
    }

    pub(super) fn place(&mut self, task: &TaskId, id: WorktreeId) {
        let is_filled = false;
        self.edit(task, |task| {
            task.worktree = Some(Worktree { id, is_filled })
        });
    }

    pub(super) fn fill(&mut self, id: &TaskId, baseline: Baseline) {
        self.edit(id, |task| {
            rebase(task, baseline);
            task.strays.clear();
            if task.is_examined() {
                task.stage = Stage::Check;
            }
        });
    }

    pub(super) fn land(&mut self) {
        let tasks = self.done().map(Task::id).cloned().collect();
        self.integrate(|integration| {
            let tip = integration.tip.tree.clone();
            let made = integration.landing.as_ref().map(|it| it.after.tree.clone());
            let checked = made.filter(|it| !integration.is_forced || *it == tip);
            integration.landed = Some(Landed {
                tip,
                checked,
                tasks,
            });
        });
    }

    pub(super) fn base(&mut self, based: Based) {
        if let Workspace::InPlace { origin } = &mut self.workspace {
            origin.get_or_insert(based.base.clone());
        }
        for absorbed in &based.absorbs {
            if absorbed.run == self.id {
                self.edit(&absorbed.task, |task| task.is_settled = true);
            }
        }
        let (base, seen, since) = (based.base, based.seen, self.revision);
        self.edit(&based.task, |task| {
            rebase(task, Baseline { base, seen, since });
            task.taken_over.extend(based.taken_over);
            task.adopted.extend(based.adopted);
            task.persons.at_risk = based.at_risk;
            task.shifts.splice(
                ..0,
                based.shifts.iter().map(|&(start, end)| (start, Some(end))),
            );
            task.persons.saved.retain(|_| !based.holds_saves);
        });
    }

    pub(super) fn observe(&mut self, observed: Observed) {
        self.edit(&observed.task, |task| {
            if let Some(baseline) = &mut task.baseline {
                baseline.seen = observed.tree;
            }
            if task.growth.is_open && observed.by_coder {
                let written = observed.strays.iter().map(|it| it.path.to_string());
                task.growth.undecided.extend(written);
            }
            for path in &observed.unclaimed {
                task.spec.files.retain(|it| *it != path.0);
                task.growth.claims.retain(|it| it.file != path.0);
            }
            let restored = &observed.restored;
            task.strays.retain(|it| !restored.contains(&it.path));
            task.strays.extend(observed.strays);
            task.outputs.retain(|it| !observed.outputs.contains(it));
            task.outputs.extend(observed.outputs);
            task.taken_over.extend(observed.joined);
            task.persons.lost = observed.lost;
            for save in observed.saved {
                add_save(&mut task.persons.saved, save);
            }
        });
        let (litter, latest) = (&mut self.tree.litter, observed.litter);
        litter.retain(|old| latest.iter().all(|new| new.path != old.path));
        litter.extend(latest);
        self.tree.persons_edits.extend(observed.persons_edits);
    }
}

/// Saves in a row are one edit.
fn add_save(saved: &mut Vec<FileChange>, mut save: FileChange) {
    for earlier in saved.extract_if(.., |it| it.path == save.path) {
        if earlier.after == save.before {
            save.before = earlier.before;
        }
    }
    saved.push(save);
}

fn rebase(task: &mut Task, baseline: Baseline) {
    // What it left behind before has been dealt with by another task, or by the person.
    if take(&mut task.is_settled) {
        task.strays.clear();
        task.taken_over.clear();
        task.outputs.clear();
        task.persons.saved.clear();
    }
    if task.passed_in.take().is_some() {
        task.growth.first_base = None;
    }
    task.baseline = Some(baseline);
    set_filled(task, true);
}

pub(super) fn set_filled(task: &mut Task, is_filled: bool) {
    if let Some(worktree) = &mut task.worktree {
        worktree.is_filled = is_filled;
    }
}
