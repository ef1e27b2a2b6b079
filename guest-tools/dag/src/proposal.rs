//! Deciding when the person must approve a plan, and making it the run's.

use workflow::score::{Footprint, assess};
use workflow::text::count;
use workflow::*;

use crate::plan::failing_on;
use crate::{World, charter, integration};

/// A plan that may write more existing files than this needs approval.
const FILES_WITHOUT_APPROVAL: usize = 20;

/// The run as it would be with these tasks in its plan.
pub fn preview(run: &Run, tasks: &[TaskSpec]) -> Run {
    let mut preview = Run {
        proposal: tasks.to_vec(),
        ..run.clone()
    };
    fold::apply(&mut preview, &Event::Planned);
    preview
}

pub fn propose(
    turn: &mut Turn,
    world: &World,
    Proposed {
        tasks,
        reason,
        charter,
    }: Proposed,
) -> Flow<()> {
    let run = turn.run()?;
    let planned = preview(run, &tasks).tasks;
    for task in tasks
        .iter()
        .filter(|task| task.adopt && run.task(&task.id).is_none())
    {
        if run.is_isolated()
            || base::uncommitted_in(world.git, &task.files, &world.git.snapshot()?)?.is_empty()
        {
            return refuse(format!(
                "Task {} has no uncommitted edits to adopt where it would work. Leave \"adopt\" out.",
                task.id
            ));
        }
    }
    if run.would_isolate(&planned.iter().map(|task| &task.spec).collect::<Vec<_>>()) {
        let ignored = world.files.ignored(
            &tasks
                .iter()
                .flat_map(|task| task.files.clone())
                .collect::<Vec<_>>(),
        );
        if !ignored.is_empty() {
            return refuse(format!(
                "Git ignores {}, so an edit in a worktree would never land. Leave that out, and tell the person what to change there.",
                text::listing(ignored)
            ));
        }
    }
    let footprint = Footprint::of_patterns(
        world.files,
        planned.iter().flat_map(|task| &task.spec.files),
    )?;
    let descriptions: Vec<&str> = planned.iter().map(|task| task.spec.desc.as_str()).collect();
    let assessment = run.assessment.raised(&assess(
        &descriptions.join("\n"),
        &footprint,
        &run.config.triage,
    ));

    let approved: Vec<String> = run
        .tasks
        .iter()
        .flat_map(|task| task.spec.files.clone())
        .collect();
    let is_covered = |file: &String| {
        approved
            .iter()
            .any(|old| old == "." || paths::is_within(file, old))
            || (footprint.existing.contains(file) && paths::any_matches(&approved, file))
    };
    let is_wider = !tasks.iter().flat_map(|task| &task.files).all(is_covered);
    let is_weighty = assessment.complex
        || planned.len() > 1
        || footprint.existing.len() > FILES_WITHOUT_APPROVAL;
    // Once the person has been asked, a smaller plan is no way around them.
    let was_asked = run.plan_rejected || run.phase == Phase::AwaitingPlanApproval;
    let has_grown = !run.plan_approved && planned.len() > run.tasks.len();
    let is_allowed = |spec: &TaskSpec, file| {
        run.task(&spec.id)
            .is_some_and(|old| run.is_waived(Fault::Weakened, file, old))
    };
    let weakens = tasks
        .iter()
        .any(|spec| spec.weakens.iter().any(|file| !is_allowed(spec, file)));
    // A saved plan keeps some files from a task on purpose.
    let trespasses = |spec: &TaskSpec| {
        let own = run
            .task(spec.replaces.as_ref().unwrap_or(&spec.id))
            .map_or(&[][..], |old| &old.spec.files);
        run.charter.is_saved
            && spec.files.iter().any(|file| {
                !own.contains(file) && approved.iter().any(|it| paths::overlap(it, file))
            })
    };
    let needs_approval = weakens
        || tasks.iter().any(trespasses)
        || charter::rewrites(&run.charter, &charter)
        || ((is_wider || has_grown) && (is_weighty || was_asked));
    let asks = run.config.approve.plan;
    let what = if run.tasks.is_empty() {
        "plan"
    } else {
        "wider plan"
    };
    let size = format!(
        "{}, {}",
        count(planned.len(), "task"),
        count(footprint.existing.len() + footprint.new.len(), "file")
    );
    let why = format!(
        "The {what} ({size}, score {}) needs the person's approval.",
        assessment.score
    );

    if assessment != run.assessment {
        turn.emit(Event::Rescored(assessment));
    }
    // The result that waited to land is no longer the whole of it.
    if let Some(kind) = turn
        .run()?
        .waits
        .iter()
        .map(|wait| wait.kind)
        .find(|kind| matches!(kind, WaitKind::Merge | WaitKind::Conflict))
    {
        turn.emit(Event::Released(Released { kind, task: None }));
    }
    turn.emit(Event::Proposed(Proposed {
        tasks,
        reason,
        charter,
    }));
    if needs_approval && asks {
        turn.emit(Event::Waiting(Wait::new(WaitKind::Plan, None, why)));
        return Ok(());
    }
    if needs_approval {
        turn.emit(approved_by_config(WaitKind::Plan));
    }
    adopt(turn, world)
}

/// Makes the proposal the plan. A task that is rewritten after a new message from the person starts afresh.
pub fn adopt(turn: &mut Turn, world: &World) -> Flow<()> {
    let run = turn.run()?;
    let mut events = Vec::new();
    let mut revived = Vec::new();
    if run.waits.iter().any(|wait| wait.kind == WaitKind::Plan) {
        events.push(Event::Released(Released {
            kind: WaitKind::Plan,
            task: None,
        }));
    }
    events.push(Event::Planned);
    for spec in &run.proposal {
        let Some(old) = run.task(spec.replaces.as_ref().unwrap_or(&spec.id)) else {
            if let Some(Precedent {
                tier,
                attempts,
                strikes,
                failures,
                ..
            }) = failing_on(run, spec)
            {
                events.push(Event::Inherited(Inherited {
                    task: spec.id.clone(),
                    tier,
                    attempts,
                    strikes,
                    failures,
                }));
                revived.push(spec.id.clone());
            }
            continue;
        };
        let (id, is_rewritten) = (spec.id.clone(), old.spec.desc != spec.desc);
        let wait = run.wait_on(Some(&old.spec.id));
        let answers_blocked = wait.is_some_and(|wait| wait.kind == WaitKind::Blocked);
        if old.turn < run.turn()
            && (is_rewritten || answers_blocked || old.status == Status::Failed)
        {
            events.extend(wait.map(|wait| {
                Event::Released(Released {
                    kind: wait.kind,
                    task: Some(id.clone()),
                })
            }));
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
