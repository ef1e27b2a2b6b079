//! A replan of tasks that the person has not approved.

use std::mem::take;

use workflow::ids::TaskId;
use workflow::model::{Proposal, Run, TaskSpec, WaitKind};

/// A wider plan that the person has refused is not carried on: nothing else would take its tasks
/// off the table, where `create` does that for a first plan.
fn earlier(run: &Run) -> Option<&Proposal> {
    let is_refused = run
        .wait_of(WaitKind::Plan)
        .is_some_and(|it| it.declined.is_some());
    match run.tasks.is_empty() {
        true => run.plan.proposal().or(run.plan.withdrawn.as_ref()),
        false => run.plan.proposal().filter(|_| !is_refused),
    }
}

/// The plan with the unapproved tasks that it does not name, and `replaced` unless it is one of those.
pub fn amend(
    run: &Run,
    mut plan: Proposal,
    replaced: Option<TaskId>,
) -> (Proposal, Option<TaskId>) {
    let Some(earlier) = earlier(run) else {
        return (plan, replaced);
    };
    let is_earlier = |id: &TaskId| earlier.tasks.iter().any(|it| it.id == *id);
    let (mut added, mut renamed) = (take(&mut plan.tasks), Vec::new());
    for old in &earlier.tasks {
        let is_heir = |new: &mut TaskSpec| {
            let named = new.replaces.as_ref().or(replaced.as_ref());
            new.id == old.id || (!is_earlier(&new.id) && named == Some(&old.id))
        };
        let mut heirs = Vec::from_iter(added.extract_if(.., is_heir));
        for heir in &mut heirs {
            let known = run.task(old.predecessor()).map(|it| it.id().clone());
            heir.replaces = known.filter(|it| *it != heir.id);
        }
        if heirs.is_empty() {
            heirs.push(old.clone());
        } else if heirs.iter().all(|it| it.id != old.id) && run.task(&old.id).is_none() {
            renamed.push((
                &old.id,
                Vec::from_iter(heirs.iter().map(|it| it.id.clone())),
            ));
        }
        plan.tasks.extend(heirs);
    }
    plan.tasks.extend(added);
    let is_saved = plan.team.is_saved;
    plan.team = earlier.team.with(&plan.team);
    plan.team.is_saved = is_saved;

    let heirs_of = |id: TaskId| match renamed.iter().find(|(old, _)| **old == id) {
        Some((_, heirs)) => heirs.clone(),
        None => vec![id],
    };
    let deps = plan.tasks.iter_mut().map(|it| &mut it.deps);
    for ids in deps.chain(plan.team.contracts.iter_mut().map(|it| &mut it.tasks)) {
        *ids = take(ids).into_iter().flat_map(heirs_of).collect();
    }
    let replaced = replaced.filter(|id| !is_earlier(id));
    (plan, replaced)
}
