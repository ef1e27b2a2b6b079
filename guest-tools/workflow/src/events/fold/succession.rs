//! The part of the fold in which a proposal becomes the plan.

use std::collections::BTreeMap;
use std::mem::take;

use crate::ids::TaskId;
use crate::model::{PlanChange, Run, Stage, Status, Task, TaskSpec};

/// A task with the id of an earlier one, or that `replaces` one, takes over its base and attempts.
pub fn adopt_proposal(run: &mut Run) {
    let (PlanChange::Proposed(proposal) | PlanChange::Approved(proposal)) =
        take(&mut run.plan.change)
    else {
        return;
    };
    let (message, limit) = (run.message(), run.config.limits.max_review_retries);
    run.plan.team = run.plan.team.with(&proposal.team);
    let ids = run.tasks.iter().map(|task| task.id().clone());
    let mut positions: BTreeMap<TaskId, usize> = ids.zip(0..).collect();
    let mut successors: BTreeMap<TaskId, Vec<TaskId>> = BTreeMap::new();
    for spec in proposal.tasks {
        let heirs = successors.entry(spec.predecessor().clone()).or_default();
        heirs.push(spec.id.clone());
        let position = positions.get(spec.predecessor());
        match position.and_then(|&at| run.tasks.get_mut(at)) {
            Some(old) if heirs.len() == 1 => take_over(old, spec, limit),
            Some(old) => {
                let mut sibling = Task::new(spec, old.message);
                sibling.attempts.failed = old.attempts.failed;
                sibling.attempts.failed_on_tier = old.attempts.failed_on_tier;
                sibling.failures = old.failures.clone();
                run.tasks.push(sibling);
            }
            None => {
                positions.insert(spec.id.clone(), run.tasks.len());
                run.tasks.push(Task::new(spec, message));
            }
        }
    }
    let heirs = |id: TaskId| successors.get(&id).cloned().unwrap_or(vec![id]);
    let rename = |ids: &mut Vec<TaskId>| *ids = take(ids).into_iter().flat_map(heirs).collect();
    for task in &mut run.tasks {
        rename(&mut task.spec.deps);
        if matches!(task.status, Status::Skipped(_)) {
            task.status = Status::Pending;
        }
    }
    for contract in &mut run.plan.team.contracts {
        rename(&mut contract.tasks);
    }
    for wait in &mut run.waits {
        wait.task = wait.task.take().into_iter().flat_map(heirs).next();
    }
    (run.ending, run.plan.rejection, run.plan.last_failed) = (None, None, None);
    run.plan.revisions += 1;
}

fn take_over(task: &mut Task, spec: TaskSpec, limit: u32) {
    let old = std::mem::replace(&mut task.spec, spec);
    // More files for a task that was done can only mean more work.
    if task.is_reopened && task.spec.files.iter().any(|it| !old.files.contains(it)) {
        task.stage = Stage::Code;
    }
    if task.baseline.is_some() {
        let is_dropped = |file: &String| !task.spec.files.contains(file);
        let dropped = old.files.into_iter().filter(is_dropped);
        task.taken_over.extend(dropped);
    }
    // An exhausted task has been handed to the person, and another tier does not take it back.
    if old.tier != task.spec.tier && task.attempts.failed_on_tier < limit {
        task.attempts.failed_on_tier = 0;
    }
    task.attempts.is_excused = false;
    if old.desc != task.spec.desc {
        task.former_descs.push(old.desc);
        (task.stage, task.evidence, task.growth.is_open) = (Stage::Code, None, false);
        task.verdicts.retain(|verdict| !verdict.passed);
    }
    if task.status.is_failed() || old.deps != task.spec.deps {
        (task.status, task.stage, task.worktree) = (Status::Pending, Stage::Code, None);
    }
    task.baseline.take_if(|_| task.is_settled);
}
