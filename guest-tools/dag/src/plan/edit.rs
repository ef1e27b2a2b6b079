//! The orchestrator's `create`, `replan` and `retriage`.

use std::collections::BTreeSet;

use workflow::calls::{Draft, Flow, refuse};
use workflow::config::Tier;
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Message, Phase, Proposal, Route, Run, Status, Task, TaskSpec};
use workflow::paths;

use crate::limits;
use crate::plan::approval::World;
use crate::plan::{approval, graph, team, unapproved};
use crate::worktrees::integration;

pub fn create(draft: &mut Draft, world: &dyn World, mut plan: Proposal) -> Flow<()> {
    let (run, is_improvised) = (&draft.run, !plan.team.is_saved);
    run.require_live()?;
    if !run.tasks.is_empty() {
        refuse!("This run has its plan. To change it, use the action \"replan\".");
    }
    let asked_for = run.request.messages.last().and_then(Message::saved_plan);
    if let Some(name) = asked_for.filter(|_| is_improvised && !run.plan.was_rejected) {
        refuse!("The person asked for the saved plan {name}.");
    }
    team::check_new(&mut plan, &draft.scene.root, &run.config)?;
    if run.request.route == Route::Planner && is_improvised && run.owner.assistant.has_hooks() {
        refuse!("Triage found this request complex, so the planner goes first.");
    }
    draft.emit(Event::Anchored(world.current_head()?));
    approval::propose(draft, world, plan)
}

pub fn replan(
    draft: &mut Draft,
    world: &dyn World,
    plan: Proposal,
    replaced: Option<TaskId>,
) -> Flow<()> {
    let (mut plan, replaced) = unapproved::amend(&draft.run, plan, replaced);
    if draft.run.tasks.is_empty() {
        return create(draft, world, plan);
    }
    let is_failed = draft.run.phase() == Phase::Failed;
    if is_failed {
        draft.record_message();
    }
    if !is_failed || draft.run.person.has_given_up {
        draft.run.require_live_or_reopenable()?;
    }
    let (run, root) = (&draft.run, &draft.scene.root);
    graph::normalize(&mut plan.tasks, root, &run.config)?;
    let kept: BTreeSet<TaskId> = plan.tasks.iter().map(|it| it.id.clone()).collect();
    let mut follows_failure = false;
    for spec in &mut plan.tasks {
        let overlaps = |old: &&Task| {
            old.status.is_failed()
                && !kept.contains(old.id())
                && paths::scopes_overlap(&old.spec.files, &spec.files)
        };
        let named = spec.replaces.as_ref().or(replaced.as_ref());
        let old = match (run.task(&spec.id), named) {
            (Some(same), _) => Some(same),
            (None, Some(id)) if kept.contains(id) => None,
            (None, Some(id)) => Some(run.known_task(id)?),
            (None, None) => run.tasks.iter().find(overlaps),
        };
        spec.replaces = old.map(Task::id).filter(|id| **id != spec.id).cloned();
        follows_failure |= match old {
            Some(old) => {
                require_changeable(run, old)?;
                keep_demands(run, old, spec)
            }
            None => run.failing_on(spec).is_some(),
        };
    }
    let planned = approval::preview(run, &plan.tasks);
    let specs = planned.specs();
    graph::validate(&specs)?;
    team::check(&mut plan.team, &run.plan.team, &specs, root, &run.config)?;
    revise(draft, world, plan, follows_failure)
}

/// Until the person writes again, a task that is rewritten owes all that it owed before.
/// True where it has failed since they wrote.
fn keep_demands(run: &Run, task: &Task, new: &mut TaskSpec) -> bool {
    let old = &task.spec;
    new.fails_first |= old.fails_first;
    if task.message != run.message() {
        return false;
    }
    let merge = |into: &mut Vec<String>, from: &[String]| {
        into.retain(|it| !from.contains(it));
        into.extend_from_slice(from);
    };
    new.role = old.role.clone().or(new.role.take());
    new.domain = old.domain.clone().or(new.domain.take());
    merge(&mut new.artifacts, &old.artifacts);
    let has_failed = task.attempts.failed > 0 || task.status.is_failed();
    if has_failed {
        merge(&mut new.fixes, &old.fixes);
        if old.tier == Tier::Smart {
            new.tier = Tier::Smart;
        }
    }
    has_failed
}

pub fn retriage(
    draft: &mut Draft,
    world: &dyn World,
    id: &TaskId,
    tier: Option<Tier>,
    files: Vec<String>,
    reason: Option<String>,
) -> Flow<()> {
    let run = &draft.run;
    run.require_live_or_reopenable()?;
    let task = run.known_task(id)?;
    require_changeable(run, task)?;
    if let Status::Failed(_) | Status::Skipped(_) = task.status {
        let status = task.status.name();
        refuse!("Task {id} is {status}. To try it again, use the action \"replan\".");
    }
    if tier.is_none() && files.is_empty() {
        refuse!("The action \"retriage\" needs \"retriage_tier\", \"files\" to add, or both.");
    }
    if tier == Some(Tier::Cheap) && task.spec.tier == Tier::Smart && task.attempts.failed > 0 {
        refuse!("Task {id} has failed an attempt, so its tier can no longer drop.");
    }
    let mut spec = approval::widened(draft, task, files)?;
    spec.tier = tier.unwrap_or(spec.tier);
    revise(draft, world, Proposal::of(spec, reason), false)
}

/// Takes back what Pawl had completed of the tasks that change.
fn revise(draft: &mut Draft, world: &dyn World, plan: Proposal, follows_failure: bool) -> Flow<()> {
    limits::count_replan(draft, follows_failure)?;
    integration::reopen(draft, world, plan.tasks.iter().map(TaskSpec::predecessor))?;
    if draft.run.can_reopen() {
        draft.emit(Event::Reopened(None));
        draft.record_message();
    }
    approval::propose(draft, world, plan)
}

fn require_changeable(run: &Run, task: &Task) -> Flow<()> {
    let id = task.id();
    if task.status.is_done() && !run.can_reopen_task(task) {
        refuse!("Task {id} is done and can't be changed. Add a task with another id.");
    }
    if run.is_attended(id) {
        refuse!("A subagent is at work on {id}.");
    }
    Ok(())
}
