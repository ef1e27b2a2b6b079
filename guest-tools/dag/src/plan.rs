//! Making and changing the plan, and deciding when the person must approve it.

use std::collections::BTreeSet;

use workflow::score::{Footprint, assess};
use workflow::text::count;
use workflow::*;

use crate::{World, charter, graph, integration};

/// A plan that may write more existing files than this needs approval.
const FILES_WITHOUT_APPROVAL: usize = 20;
/// How often a plan may change, for whatever reason, before the person is asked.
const MAX_PLAN_CHANGES: u32 = 25;

/// A plan that `is_improvised` is the orchestrator's own, and no saved one.
pub fn create(turn: &mut Turn, world: &World, mut plan: Proposed, is_improvised: bool) -> Flow<()> {
    let run = turn.live_run()?;
    if !run.tasks.is_empty() {
        return refuse("This run has its plan. To change it, use the action \"replan\".");
    }
    if let Some(name) =
        run.messages.last().and_then(Message::saved_plan).filter(|_| is_improvised && !run.plan_rejected)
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

pub fn check_new(Proposed { tasks, charter, .. }: &mut Proposed, root: &str, config: &Config) -> Flow<()> {
    graph::normalize(tasks, root, config)?;
    tasks.iter_mut().for_each(|task| task.replaces = None);
    let tasks: Vec<&TaskSpec> = tasks.iter().collect();
    graph::validate(&tasks)?;
    charter::check(charter, &Charter::default(), &tasks, root, config)
}

pub fn replan(turn: &mut Turn, world: &World, plan: Proposed, replaced: Option<String>) -> Flow<()> {
    let run = turn.run()?;
    if run.tasks.is_empty() {
        return create(turn, world, plan, true);
    }
    let Proposed { mut tasks, reason, mut charter } = plan;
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
        let overlaps =
            |old: &&Task| !kept.contains(&old.spec.id) && paths::scopes_overlap(&old.spec.files, &spec.files);
        let old = match (run.task(&spec.id), spec.replaces.as_ref().or(replaced.as_ref())) {
            (Some(same), _) => Some(same),
            (None, Some(id)) if kept.contains(id) => None,
            (None, Some(id)) => Some(turn.task(id)?),
            (None, None) => run.with_status(Status::Failed).find(overlaps),
        };
        spec.replaces = old.map(|old| old.spec.id.clone()).filter(|id| *id != spec.id);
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
            spec.tier = if old.spec.tier == Tier::Smart { Tier::Smart } else { spec.tier };
            spec.fixes
                .extend(old.spec.fixes.iter().filter(|name| !spec.fixes.contains(name)).cloned().collect::<Vec<_>>());
        }
    }
    let planned = preview(run, &tasks).tasks;
    let planned: Vec<&TaskSpec> = planned.iter().map(|task| &task.spec).collect();
    graph::validate(&planned)?;
    charter::check(&mut charter, &run.charter, &planned, &turn.scene.root, &run.config)?;
    require_replans_left(turn, follows_failure)?;
    propose(turn, world, Proposed { tasks, reason, charter })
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
        return refuse("The action \"retriage\" needs \"retriage_tier\", \"files\" to add, or both.");
    }
    if tier == Some(Tier::Cheap) && task.spec.tier == Tier::Smart && task.attempts > 0 {
        return refuse(format!("Task {id} has failed an attempt, so its tier can no longer drop."));
    }
    let mut spec = [TaskSpec { tier: tier.unwrap_or(task.spec.tier), replaces: None, ..task.spec.clone() }];
    spec[0].files.extend(files);
    graph::normalize(&mut spec, &turn.scene.root, &run.config)?;
    let mut seen = BTreeSet::new();
    spec[0].files.retain(|file| seen.insert(file.clone()));
    require_replans_left(turn, false)?;
    propose(turn, world, Proposed { tasks: spec.into(), reason, charter: Charter::default() })
}

/// The failures on these files since the person last wrote. A task that is added beside them is another try.
fn failing_on(run: &Run, spec: &TaskSpec) -> Option<Precedent> {
    let is_rival = |task: &&Task| !spec.deps.contains(&task.spec.id) && task.turn == run.turn();
    let earlier = run.precedents.iter().filter(|_| run.messages.len() == 1).cloned();
    let all = run.tasks.iter().filter(is_rival).filter_map(Task::as_precedent).chain(earlier);
    all.filter(|it| paths::scopes_overlap(&it.files, &spec.files)).max_by_key(|it| it.attempts)
}

fn require_changeable(run: &Run, task: &Task) -> Flow<()> {
    let id = &task.spec.id;
    if task.status == Status::Done {
        refuse(format!("Task {id} is done and can't be changed. Add a task with another id."))
    } else if run.dispatches.iter().any(|dispatch| dispatch.task.as_ref() == Some(id)) {
        refuse(format!("A subagent is at work on {id}."))
    } else {
        Ok(())
    }
}

pub fn require_replans_left(turn: &mut Turn, follows_failure: bool) -> Flow<()> {
    let run = turn.run()?;
    if let Some(wait) =
        run.wait_on(None).filter(|wait| !matches!(wait.kind, WaitKind::Plan | WaitKind::Merge | WaitKind::Conflict))
    {
        return refuse(format!("This waits for the person. {}", wait.why));
    }
    let limit = run.config.limits.max_replans;
    let why = if follows_failure && run.replans >= limit && !run.may_replan {
        format!("The run has used its {} after failures (limits.max_replans).", count(limit as usize, "replan"))
    } else if run.plans > MAX_PLAN_CHANGES {
        format!("The plan has been changed {MAX_PLAN_CHANGES} times.")
    } else {
        if follows_failure {
            turn.emit(Event::Replanned);
        }
        return Ok(());
    };
    if !run.has_ended() {
        turn.emit(Event::Waiting(Wait::new(WaitKind::Replans, None, why.clone())));
    }
    refuse(why)
}

/// The run as it would be with these tasks in its plan.
fn preview(run: &Run, tasks: &[TaskSpec]) -> Run {
    let mut preview = Run { proposal: tasks.to_vec(), ..run.clone() };
    fold::apply(&mut preview, &Event::Planned);
    preview
}

fn propose(turn: &mut Turn, world: &World, Proposed { tasks, reason, charter }: Proposed) -> Flow<()> {
    let run = turn.run()?;
    let planned = preview(run, &tasks).tasks;
    for task in tasks.iter().filter(|task| task.adopt && run.task(&task.id).is_none()) {
        if run.is_isolated() || base::uncommitted_in(world.git, &task.files, &world.git.snapshot()?)?.is_empty() {
            return refuse(format!(
                "Task {} has no uncommitted edits to adopt where it would work. Leave \"adopt\" out.",
                task.id
            ));
        }
    }
    if run.would_isolate(&planned.iter().map(|task| &task.spec).collect::<Vec<_>>()) {
        let ignored = world.files.ignored(&tasks.iter().flat_map(|task| task.files.clone()).collect::<Vec<_>>());
        if !ignored.is_empty() {
            return refuse(format!(
                "Git ignores {}, so an edit in a worktree would never land. Leave that out, and tell the person what to change there.",
                text::listing(ignored)
            ));
        }
    }
    let footprint = Footprint::of_patterns(world.files, planned.iter().flat_map(|task| &task.spec.files))?;
    let descriptions: Vec<&str> = planned.iter().map(|task| task.spec.desc.as_str()).collect();
    let assessment = run.assessment.raised(&assess(&descriptions.join("\n"), &footprint, &run.config.triage));

    let approved: Vec<String> = run.tasks.iter().flat_map(|task| task.spec.files.clone()).collect();
    let is_covered = |file: &String| {
        approved.iter().any(|old| old == "." || paths::is_within(file, old))
            || (footprint.existing.contains(file) && paths::any_matches(&approved, file))
    };
    let is_wider = !tasks.iter().flat_map(|task| &task.files).all(is_covered);
    let is_weighty = assessment.complex || planned.len() > 1 || footprint.existing.len() > FILES_WITHOUT_APPROVAL;
    // Once the person has been asked, a smaller plan is no way around them.
    let was_asked = run.plan_rejected || run.phase == Phase::AwaitingPlanApproval;
    let has_grown = !run.plan_approved && planned.len() > run.tasks.len();
    let is_allowed =
        |spec: &TaskSpec, file| run.task(&spec.id).is_some_and(|old| run.is_waived(Fault::Weakened, file, old));
    let weakens = tasks.iter().any(|spec| spec.weakens.iter().any(|file| !is_allowed(spec, file)));
    // A saved plan keeps some files from a task on purpose.
    let trespasses = |spec: &TaskSpec| {
        let own = run.task(spec.replaces.as_ref().unwrap_or(&spec.id)).map_or(&[][..], |old| &old.spec.files);
        run.charter.is_saved
            && spec.files.iter().any(|file| !own.contains(file) && approved.iter().any(|it| paths::overlap(it, file)))
    };
    let needs_approval = weakens
        || tasks.iter().any(trespasses)
        || charter::rewrites(&run.charter, &charter)
        || ((is_wider || has_grown) && (is_weighty || was_asked));
    let asks = run.config.approve.plan;
    let what = if run.tasks.is_empty() { "plan" } else { "wider plan" };
    let size =
        format!("{}, {}", count(planned.len(), "task"), count(footprint.existing.len() + footprint.new.len(), "file"));
    let why = format!("The {what} ({size}, score {}) needs the person's approval.", assessment.score);

    if assessment != run.assessment {
        turn.emit(Event::Rescored(assessment));
    }
    // The result that waited to land is no longer the whole of it.
    if let Some(kind) =
        turn.run()?.waits.iter().map(|wait| wait.kind).find(|kind| matches!(kind, WaitKind::Merge | WaitKind::Conflict))
    {
        turn.emit(Event::Released(Released { kind, task: None }));
    }
    turn.emit(Event::Proposed(Proposed { tasks, reason, charter }));
    if needs_approval && asks {
        turn.emit(Event::Waiting(Wait::new(WaitKind::Plan, None, why)));
        return Ok(());
    }
    if needs_approval {
        let about = Some(WaitKind::Plan);
        turn.emit(Event::Decided(Decided {
            choice: Choice::Approve,
            via: Via::Config,
            about,
            task: None,
            reason: None,
        }));
    }
    adopt(turn, world)
}

/// Makes the proposal the plan. A task that is rewritten after a new message from the person starts afresh.
pub fn adopt(turn: &mut Turn, world: &World) -> Flow<()> {
    let run = turn.run()?;
    let mut events = Vec::new();
    let mut revived = Vec::new();
    if run.waits.iter().any(|wait| wait.kind == WaitKind::Plan) {
        events.push(Event::Released(Released { kind: WaitKind::Plan, task: None }));
    }
    events.push(Event::Planned);
    for spec in &run.proposal {
        let Some(old) = run.task(spec.replaces.as_ref().unwrap_or(&spec.id)) else {
            if let Some(Precedent { tier, attempts, strikes, failures, .. }) = failing_on(run, spec) {
                events.push(Event::Inherited(Inherited { task: spec.id.clone(), tier, attempts, strikes, failures }));
                revived.push(spec.id.clone());
            }
            continue;
        };
        let (id, is_rewritten) = (spec.id.clone(), old.spec.desc != spec.desc);
        let wait = run.wait_on(Some(&old.spec.id));
        let answers_blocked = wait.is_some_and(|wait| wait.kind == WaitKind::Blocked);
        if old.turn < run.turn() && (is_rewritten || answers_blocked || old.status == Status::Failed) {
            events.extend(wait.map(|wait| Event::Released(Released { kind: wait.kind, task: Some(id.clone()) })));
            events.extend(is_rewritten.then(|| Event::Amended(id.clone())));
            events.push(Event::Refreshed(id));
        } else if wait.is_none() {
            revived.push(id);
        }
    }
    events.into_iter().for_each(|event| turn.emit(event));
    integration::isolate(turn, world.git)?;
    for id in revived {
        attempts::escalate_if_exhausted(turn, world.git, &id)?;
    }
    attempts::skip_dependents(turn)
}
