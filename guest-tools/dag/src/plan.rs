//! Making and changing the plan.

use std::collections::BTreeSet;

use workflow::text::count;
use workflow::*;

use crate::proposal::{preview, propose};
use crate::{World, charter, graph};

/// How often a plan may change, for whatever reason, before the person is asked.
const MAX_PLAN_CHANGES: u32 = 25;

/// A plan that `is_improvised` is the orchestrator's own, and no saved one.
pub fn create(turn: &mut Turn, world: &World, mut plan: Proposed, is_improvised: bool) -> Flow<()> {
    let run = turn.live_run()?;
    if !run.tasks.is_empty() {
        return refuse("This run has its plan. To change it, use the action \"replan\".");
    }
    if let Some(name) = run
        .messages
        .last()
        .and_then(Message::saved_plan)
        .filter(|_| is_improvised && !run.plan_rejected)
    {
        return refuse(format!("The person asked for the saved plan {name}."));
    }
    check_new(&mut plan, &turn.scene.root, &run.config)?;
    if run.needs_planner && is_improvised {
        return refuse("Triage found this request complex, so the planner goes first.");
    }
    turn.emit(Event::Anchored(world.git.current_head()?));
    propose(turn, world, plan)
}

pub fn check_new(
    Proposed { tasks, charter, .. }: &mut Proposed,
    root: &str,
    config: &Config,
) -> Flow<()> {
    graph::normalize(tasks, root, config)?;
    tasks.iter_mut().for_each(|task| task.replaces = None);
    let tasks: Vec<&TaskSpec> = tasks.iter().collect();
    graph::validate(&tasks)?;
    charter::check(charter, &Charter::default(), &tasks, root, config)
}

pub fn replan(
    turn: &mut Turn,
    world: &World,
    plan: Proposed,
    replaced: Option<String>,
) -> Flow<()> {
    let run = turn.run()?;
    if run.tasks.is_empty() {
        return create(turn, world, plan, true);
    }
    let Proposed {
        mut tasks,
        reason,
        mut charter,
    } = plan;
    let is_failed = run.phase == Phase::Failed;
    if is_failed {
        turn.record_message();
    }
    if !is_failed || turn.run()?.ended_by_person {
        turn.live_run()?;
    }
    let run = turn.run()?;
    graph::normalize(&mut tasks, &turn.scene.root, &run.config)?;
    let kept: BTreeSet<String> = tasks.iter().map(|task| task.id.clone()).collect();
    let mut follows_failure = false;
    for spec in &mut tasks {
        let overlaps = |old: &&Task| {
            !kept.contains(&old.spec.id) && paths::scopes_overlap(&old.spec.files, &spec.files)
        };
        let old = match (
            run.task(&spec.id),
            spec.replaces.as_ref().or(replaced.as_ref()),
        ) {
            (Some(same), _) => Some(same),
            (None, Some(id)) if kept.contains(id) => None,
            (None, Some(id)) => Some(turn.task(id)?),
            (None, None) => run.with_status(Status::Failed).find(overlaps),
        };
        spec.replaces = old
            .map(|old| old.spec.id.clone())
            .filter(|id| *id != spec.id);
        let Some(old) = old else {
            follows_failure |= failing_on(run, spec).is_some();
            continue;
        };
        require_changeable(run, old)?;
        spec.fails_first |= old.spec.fails_first;
        if old.turn == run.turn() {
            keep_demands(&old.spec, spec);
        }
        let has_failed = old.attempts > 0 || old.status == Status::Failed;
        if has_failed && old.turn == run.turn() {
            follows_failure = true;
            spec.tier = if old.spec.tier == Tier::Smart {
                Tier::Smart
            } else {
                spec.tier
            };
            spec.fixes.extend(
                old.spec
                    .fixes
                    .iter()
                    .filter(|name| !spec.fixes.contains(name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
    }
    let planned = preview(run, &tasks).tasks;
    let planned: Vec<&TaskSpec> = planned.iter().map(|task| &task.spec).collect();
    graph::validate(&planned)?;
    charter::check(
        &mut charter,
        &run.charter,
        &planned,
        &turn.scene.root,
        &run.config,
    )?;
    require_replans_left(turn, follows_failure)?;
    propose(
        turn,
        world,
        Proposed {
            tasks,
            reason,
            charter,
        },
    )
}

/// Until the person writes again, a task that is rewritten owes all that it owed before.
fn keep_demands(old: &TaskSpec, new: &mut TaskSpec) {
    new.role = old.role.clone().or(new.role.take());
    new.domain = old.domain.clone().or(new.domain.take());
    new.artifacts.retain(|name| !old.artifacts.contains(name));
    new.artifacts.extend(old.artifacts.iter().cloned());
}

pub fn retriage(
    turn: &mut Turn,
    world: &World,
    id: &str,
    tier: Option<Tier>,
    files: Vec<String>,
    reason: Option<String>,
) -> Flow<()> {
    let (run, task) = (turn.live_run()?, turn.task(id)?);
    require_changeable(run, task)?;
    if !task.is_unfinished() {
        return refuse(format!(
            "Task {id} is {}. To try it again, use the action \"replan\".",
            text::name(task.status)
        ));
    }
    if tier.is_none() && files.is_empty() {
        return refuse(
            "The action \"retriage\" needs \"retriage_tier\", \"files\" to add, or both.",
        );
    }
    if tier == Some(Tier::Cheap) && task.spec.tier == Tier::Smart && task.attempts > 0 {
        return refuse(format!(
            "Task {id} has failed an attempt, so its tier can no longer drop."
        ));
    }
    let mut spec = [TaskSpec {
        tier: tier.unwrap_or(task.spec.tier),
        replaces: None,
        ..task.spec.clone()
    }];
    spec[0].files.extend(files);
    graph::normalize(&mut spec, &turn.scene.root, &run.config)?;
    let mut seen = BTreeSet::new();
    spec[0].files.retain(|file| seen.insert(file.clone()));
    require_replans_left(turn, false)?;
    propose(
        turn,
        world,
        Proposed {
            tasks: spec.into(),
            reason,
            charter: Charter::default(),
        },
    )
}

/// The failures on these files since the person last wrote. A task that is added beside them is another try.
pub fn failing_on(run: &Run, spec: &TaskSpec) -> Option<Precedent> {
    let is_rival = |task: &&Task| !spec.deps.contains(&task.spec.id) && task.turn == run.turn();
    let earlier = run
        .precedents
        .iter()
        .filter(|_| run.messages.len() == 1)
        .cloned();
    let all = run
        .tasks
        .iter()
        .filter(is_rival)
        .filter_map(Task::as_precedent)
        .chain(earlier);
    all.filter(|it| paths::scopes_overlap(&it.files, &spec.files))
        .max_by_key(|it| it.attempts)
}

fn require_changeable(run: &Run, task: &Task) -> Flow<()> {
    let id = &task.spec.id;
    if task.status == Status::Done {
        refuse(format!(
            "Task {id} is done and can't be changed. Add a task with another id."
        ))
    } else if run
        .dispatches
        .iter()
        .any(|dispatch| dispatch.task.as_ref() == Some(id))
    {
        refuse(format!("A subagent is at work on {id}."))
    } else {
        Ok(())
    }
}

pub fn require_replans_left(turn: &mut Turn, follows_failure: bool) -> Flow<()> {
    let run = turn.run()?;
    if let Some(wait) = run.wait_on(None).filter(|wait| {
        !matches!(
            wait.kind,
            WaitKind::Plan | WaitKind::Merge | WaitKind::Conflict
        )
    }) {
        return refuse(format!("This waits for the person. {}", wait.why));
    }
    let limit = run.config.limits.max_replans;
    let why = if follows_failure && run.replans >= limit && !run.may_replan {
        format!(
            "The run has used its {} after failures (limits.max_replans).",
            count(limit as usize, "replan")
        )
    } else if run.plans > MAX_PLAN_CHANGES {
        format!("The plan has been changed {MAX_PLAN_CHANGES} times.")
    } else {
        if follows_failure {
            turn.emit(Event::Replanned);
        }
        return Ok(());
    };
    if !run.has_ended() {
        turn.emit(Event::Waiting(Wait::new(
            WaitKind::Replans,
            None,
            why.clone(),
        )));
    }
    refuse(why)
}
