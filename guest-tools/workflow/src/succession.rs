//! The part of the fold in which a proposal becomes the plan.

use std::collections::BTreeMap;

use crate::*;

/// A task with the id of an earlier one, or that `replaces` one, takes over its base and counts.
pub fn adopt_proposal(run: &mut Run) {
    let turn = run.turn();
    run.charter = run.charter.with(&std::mem::take(&mut run.proposed_charter));
    let mut positions: BTreeMap<String, usize> = run
        .tasks
        .iter()
        .map(|task| task.spec.id.clone())
        .zip(0..)
        .collect();
    let mut successors: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for spec in std::mem::take(&mut run.proposal) {
        let old_id = spec.replaces.clone().unwrap_or(spec.id.clone());
        let is_first = !successors.contains_key(&old_id);
        successors
            .entry(old_id.clone())
            .or_default()
            .push(spec.id.clone());
        match positions
            .get(&old_id)
            .and_then(|&position| run.tasks.get_mut(position))
        {
            Some(old) if is_first => take_over(old, spec, run.config.limits.max_review_retries),
            Some(old) => {
                let (attempts, strikes, failures) =
                    (old.attempts, old.strikes, old.failures.clone());
                let sibling = Task {
                    attempts,
                    strikes,
                    failures,
                    ..Task::new(spec, old.turn)
                };
                run.tasks.push(sibling);
            }
            None => {
                positions.insert(spec.id.clone(), run.tasks.len());
                run.tasks.push(Task::new(spec, turn));
            }
        }
    }
    for task in &mut run.tasks {
        let deps = std::mem::take(&mut task.spec.deps).into_iter();
        task.spec.deps = deps
            .flat_map(|dep| successors.get(&dep).cloned().unwrap_or(vec![dep]))
            .collect();
        if task.status == Status::Skipped {
            (task.status, task.reason) = (Status::Pending, None);
        }
    }
    for contract in &mut run.charter.contracts {
        let ids = std::mem::take(&mut contract.tasks).into_iter();
        contract.tasks = ids
            .flat_map(|id| successors.get(&id).cloned().unwrap_or(vec![id]))
            .collect();
    }
    for id in run.waits.iter_mut().filter_map(|wait| wait.task.as_mut()) {
        if let Some(successor) = successors.get(id).and_then(|ids| ids.first()) {
            id.clone_from(successor);
        }
    }

    (run.phase, run.reason, run.plans) = (Phase::Executing, None, run.plans + 1);
}

fn take_over(task: &mut Task, spec: TaskSpec, max_strikes: u32) {
    let old = std::mem::replace(&mut task.spec, spec);
    if task.base.is_some() {
        task.carried.extend(
            old.files
                .into_iter()
                .filter(|file| !task.spec.files.contains(file)),
        );
    }
    // An exhausted task has been handed to the person, and another tier does not take it back.
    if old.tier != task.spec.tier && task.strikes < max_strikes {
        task.strikes = 0;
    }
    if old.desc != task.spec.desc {
        task.former.push(old.desc);
        (task.stage, task.evidence) = (Stage::Code, None);
        task.verdicts.retain(|verdict| !verdict.passed);
    }
    if task.status == Status::Failed || old.deps != task.spec.deps {
        (task.status, task.stage, task.reason, task.place) =
            (Status::Pending, Stage::Code, None, None);
    }
    if task.settled {
        (task.base, task.seen) = (None, None);
    }
}
