//! Deciding when the person must approve a plan, and making it the run's.

use workflow::calls::{Draft, Files, Flow, Settings, Trees, refuse};
use workflow::events::{Event, Inherited};
use workflow::model::{Assessment, Fault, Phase, Proposal, Run, Task, TaskSpec, WaitKey, WaitKind};
use workflow::paths;
use workflow::rules::change;
use workflow::rules::score::{Footprint, assess};
use workflow::text::{count, distinct, listing};

use crate::plan::{graph, team};
use crate::worktrees::integration;

pub trait World: Settings + Files + Trees {}

impl<T: Settings + Files + Trees> World for T {}

/// A proposal, scored together with the rest of the plan.
pub struct Weighed {
    pub assessment: Assessment,
    /// Why the person must be asked, if they must.
    pub question: Option<String>,
}

/// The run as it would be with these tasks in its plan.
pub fn preview(run: &Run, tasks: &[TaskSpec]) -> Run {
    let proposal = Proposal {
        tasks: tasks.to_vec(),
        ..Proposal::default()
    };
    run.after([Event::Proposed(proposal), Event::Planned])
}

/// The task with more files.
pub fn widened(draft: &Draft, task: &Task, files: Vec<String>) -> Flow<TaskSpec> {
    let mut spec = task.spec.clone();
    spec.replaces = None;
    if !files.is_empty() {
        spec.files.extend(files);
        let (root, config) = (&draft.scene.root, &draft.run.config);
        graph::normalize(std::slice::from_mut(&mut spec), root, config)?;
        spec.files = distinct(spec.files).collect();
    }
    Ok(spec)
}

/// Refuses work that has nothing to start from, or that could never reach the person.
fn require_feasible(
    run: &Run,
    world: &dyn World,
    tasks: &[TaskSpec],
    planned: &[&TaskSpec],
) -> Flow<()> {
    let adopts = |task: &&TaskSpec| task.adopt && run.task(&task.id).is_none();
    for task in tasks.iter().filter(adopts) {
        if run.in_worktrees()
            || change::uncommitted_in(world, &task.files, &world.snapshot(None)?)?.is_empty()
        {
            refuse!(
                "Task {} has no uncommitted edits to adopt where it would work. Leave \"adopt\" out.",
                task.id
            );
        }
    }
    if !run.would_use_worktrees(planned) {
        return Ok(());
    }
    let files: Vec<String> = tasks.iter().flat_map(|it| it.files.clone()).collect();
    match listing(world.ignored(&files)?) {
        ignored if ignored.is_empty() => Ok(()),
        ignored => refuse!(
            "Git ignores {ignored}, so an edit in a worktree would never land. Leave that out, and tell the person what to change there."
        ),
    }
}

pub fn weigh(run: &Run, world: &dyn World, proposal: &Proposal) -> Flow<Weighed> {
    let (tasks, planned) = (&proposal.tasks, preview(run, &proposal.tasks));
    let planned = planned.specs();
    require_feasible(run, world, tasks, &planned)?;
    let footprint = Footprint::of_patterns(world, planned.iter().flat_map(|it| &it.files))?;
    let descriptions: Vec<&str> = planned.iter().map(|it| it.desc.as_str()).collect();
    let of_plan = assess(&descriptions.join("\n"), &footprint, &run.config.triage);
    let assessment = run.request.assessment.raised(&of_plan);

    let approved = run.planned_files();
    let is_covered = |file: &String| {
        let holds_it = |old: &String| old == "." || paths::is_within(file, old);
        approved.iter().any(holds_it)
            || (footprint.existing.contains(file) && paths::any_matches(&approved, file))
    };
    let is_wider = !tasks.iter().flat_map(|it| &it.files).all(is_covered);
    let has_grown = !run.plan.was_approved && planned.len() > run.tasks.len();
    let is_weighty = assessment.complex || planned.len() > 1 || footprint.is_large();
    // Once the person has been asked, a smaller plan is no way around them.
    let was_asked = run.plan.was_rejected || run.phase() == Phase::AwaitingPlanApproval;
    let weakens = |spec: &TaskSpec| {
        let old = run.task(&spec.id);
        let is_allowed =
            |file: &String| old.is_some_and(|old| run.is_waived(Fault::Weakened, file, old));
        !spec.weakens.iter().all(is_allowed)
    };
    // A saved plan keeps some files from a task on purpose.
    let trespasses = |spec: &TaskSpec| {
        let old = run.task(spec.predecessor());
        let own = old.map_or(&[][..], |old| &old.spec.files);
        let mut added = spec.files.iter().filter(|file| !own.contains(file));
        run.plan.team.is_saved
            && added.any(|file| approved.iter().any(|it| paths::overlap(it, file)))
    };
    let needs_approval = tasks.iter().any(|it| weakens(it) || trespasses(it))
        || team::rewrites(&run.plan.team, &proposal.team)
        || ((is_wider || has_grown) && (is_weighty || was_asked));

    let what = match run.tasks.len() {
        0 => "plan",
        _ => "wider plan",
    };
    let (tasks, score) = (count(planned.len(), "task"), assessment.score);
    let files = count(footprint.existing.len() + footprint.new.len(), "file");
    let why = format!("The {what} ({tasks}, {files}, score {score}) needs approval.");
    Ok(Weighed {
        assessment,
        question: needs_approval.then_some(why),
    })
}

pub fn rescore(draft: &mut Draft, assessment: Assessment) {
    if assessment != draft.run.request.assessment {
        draft.emit(Event::Rescored(assessment));
    }
}

pub fn propose(draft: &mut Draft, world: &dyn World, mut proposal: Proposal) -> Flow<()> {
    for task in &mut proposal.tasks {
        task.files = world.resolve(&task.files)?;
    }
    let weighed = weigh(&draft.run, world, &proposal)?;
    rescore(draft, weighed.assessment);
    // The result that waited to land is no longer the whole of it.
    if let Some(wait) = draft.run.landing_wait() {
        draft.emit(Event::Released(wait.key()));
    }
    draft.emit(Event::Proposed(proposal));
    let Some(why) = weighed.question else {
        return adopt(draft, world);
    };
    draft.wait(WaitKind::Plan, None, why);
    Ok(())
}

/// Makes a simple request its own plan. Triage has weighed it already.
pub fn hand_over(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let Some(task) = draft.run.implied_task() else {
        refuse!("This request needs a plan.");
    };
    draft.emit(Event::Anchored(git.current_head()?));
    draft.emit(Event::Proposed(Proposal::of(task, None)));
    adopt(draft, git)
}

/// Makes the proposal the plan.
/// A task that is rewritten after a new message from the person starts afresh.
pub fn adopt(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let run = &draft.run;
    let asked = run.wait_of(WaitKind::Plan);
    let mut events = Vec::from_iter(asked.map(|wait| Event::Released(wait.key())));
    events.push(Event::Planned);
    for spec in run.plan.proposed_tasks() {
        let task = spec.id.clone();
        let Some(old) = run.task(spec.predecessor()) else {
            if let Some(prior) = run.failing_on(spec) {
                events.push(Event::Inherited(Inherited {
                    task,
                    tier: prior.tier,
                    attempts: prior.attempts,
                    on_tier: prior.on_tier,
                    failures: prior.failures,
                }));
            }
            continue;
        };
        let is_rewritten = old.spec.desc != spec.desc;
        let waited_for = run.wait_on(Some(old.id())).map(|wait| wait.kind);
        if old.message < run.message()
            && (is_rewritten || waited_for == Some(WaitKind::Blocked) || old.status.is_failed())
        {
            if let Some(kind) = waited_for {
                let task = Some(task.clone());
                events.push(Event::Released(WaitKey { kind, task }));
            }
            events.extend(is_rewritten.then(|| Event::Amended(task.clone())));
            events.push(Event::Refreshed(task));
        }
    }
    // Git may fail here, and a plan must not be adopted without the worktrees that it was approved
    // with.
    events.extend(integration::isolate(&run.after([Event::Planned]), git)?.map(Event::Isolated));
    draft.emit_all(events);
    Ok(())
}
