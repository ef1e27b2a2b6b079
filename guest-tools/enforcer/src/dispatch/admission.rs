//! Who may be dispatched, on which task, and how the child session is tied to it.

use workflow::calls::{Answer, DispatchRequest, Draft, Flow, refuse};
use workflow::events::Event;
use workflow::ids::{TaskId, Ticket};
use workflow::model::{Dispatch, Failure, Proposal, Role, Run, Stage, Task, WaitKind};
use workflow::rules::review::Judgement;
use workflow::rules::score::{Footprint, assess};
use workflow::text;

use crate::dispatch::world::World;
use crate::dispatch::{brief, models, returns};

/// How often work that has not failed may be sent back to a coder.
const MAX_REWORKS: u32 = 3;

fn role_of(request: &DispatchRequest) -> Flow<Role> {
    let agent = &request.agent;
    let Some(role) = Role::of_agent(agent).filter(|it| *it != Role::Orchestrator) else {
        refuse!("\"{agent}\" is not one of Pawl's subagents, so its work would go unchecked.");
    };
    let what = if request.resumes {
        "resume an earlier subagent: leave out its session id (task_id or sessionID)"
    } else if request.overrides_model {
        "choose its model: pawl.json does"
    } else if request.background {
        "run in the background"
    } else {
        return Ok(role);
    };
    refuse!("A dispatch may not {what}.")
}

/// A host that died before it could answer is asked again.
fn repeated<'a>(run: &'a Run, request: &DispatchRequest) -> Option<&'a Dispatch> {
    let mut unjoined = run.dispatches.iter().filter(|it| it.session.is_none());
    unjoined.find(|dispatch| dispatch.call == request.call)
}

/// Judges a dispatch on the run as it will be once the task is ready,
/// so that one which is refused changes nothing.
pub fn screen(draft: &mut Draft, world: &dyn World, request: &DispatchRequest) -> Flow<Answer> {
    draft.scene.caller.orchestrator("dispatch subagents")?;
    let role = role_of(request)?;
    draft.run.require_live_or_reopenable()?;
    let screened = |task, pause_millis| Answer::Screened {
        role,
        task,
        pause_millis,
    };
    if role == Role::Planner || repeated(&draft.run, request).is_some() {
        return Ok(screened(None, 0));
    }
    hold_if_spent(draft).map_or(Ok(()), refuse)?;
    // Whether HEAD is still elsewhere is seen when the tree is looked at.
    let mut run = draft.run.after([Event::Released(WaitKind::Moved.on_run())]);
    if let Some(task) = run.implied_task() {
        run = run.after([Event::Proposed(Proposal::of(task, None)), Event::Planned]);
    }
    let id = task_named(&run, role, &request.description)?;
    let task = run.known_task(&id)?;
    if run.can_reopen_task(task) {
        run.require_room_to_reopen(draft.scene)?;
        // Its verdicts are for another change, which the gate's look at the tree then says.
        let may_have_changed = role == Role::Adversary && !run.in_worktrees();
        if may_have_changed && run.has_changed_in(world, task, &world.snapshot(None)?)? {
            return Ok(screened(Some(id), 0));
        }
        run.apply(Event::Reopened(Some(id.clone())));
    } else if run.ready().any(|it| *it.id() == id) && run.has_room_for(task) {
        run.apply(Event::TaskStarted(id.clone()));
    }
    let task = run.running_task(draft.scene, &id)?;
    require_fit(&run, task, role, &request.agent)?;
    let pause_millis = match task.attempts.errors {
        0 => 0,
        errors => 500 << errors.min(returns::RETRIES),
    };
    Ok(screened(Some(id), pause_millis))
}

/// Judges it again now that its task is ready:
/// what that took over from an earlier run may have raised its tier or used up its attempts.
pub fn open(
    draft: &mut Draft,
    world: &dyn World,
    request: &DispatchRequest,
    id: Option<TaskId>,
) -> Flow<Answer> {
    let role = role_of(request)?;
    if let Some(same) = repeated(&draft.run, request) {
        return briefed(&draft.run, world, same);
    }
    hold_if_spent(draft).map_or(Ok(()), refuse)?;
    let (run, now) = (&draft.run, draft.scene.now);
    run.require_live_or_reopenable()?;
    let (mut task, mut specialist) = (None, None);
    if let Some(id) = &id {
        let running = task.insert(run.running_task(draft.scene, id)?);
        specialist = require_fit(run, running, role, &request.agent)?;
    }
    let reviewed = task.filter(|_| role == Role::Adversary);
    let on_panel = reviewed.filter(|_| specialist.is_none());
    let mut dispatch = Dispatch {
        ticket: Ticket(run.tickets + 1),
        call: request.call.clone(),
        role,
        task: id,
        model: None,
        fingerprint: reviewed.and_then(Task::fingerprint).cloned(),
        session: None,
        deadline: task.map(|it| now + time_limit(run, it)),
        at: now,
        specialist,
        angle: on_panel.and_then(|task| free_angle(run, task)),
        routing: None,
    };
    let brief = brief::write(run, world, &dispatch)?;
    models::assign(run, world, &mut dispatch, &brief)?;
    let model = dispatch.model.clone();
    draft.emit(Event::Dispatched(dispatch));
    Ok(Answer::Dispatched { brief, model })
}

pub fn briefed(run: &Run, world: &dyn World, dispatch: &Dispatch) -> Flow<Answer> {
    let brief = brief::write(run, world, dispatch)?;
    let model = dispatch.model.clone();
    Ok(Answer::Dispatched { brief, model })
}

/// Stops the run's agents once it is past the hard cap, and says why.
pub fn hold_if_spent(draft: &mut Draft) -> Option<String> {
    if !draft.run.is_past_hard_cap() || draft.run.has_ended() {
        return None;
    }
    let (spend, tokens) = (draft.run.spend, draft.run.spend.tokens);
    let why = format!(
        "The run has spent {spend} ({tokens} tokens), which is past its hard cap (\"budget\" in pawl.json)."
    );
    if draft.run.wait_of(WaitKind::Budget).is_none() {
        draft.wait(WaitKind::Budget, None, why.clone());
    }
    Some(why)
}

/// In milliseconds.
fn time_limit(run: &Run, task: &Task) -> u64 {
    let footprint = Footprint::of_names(&task.spec.files);
    let score = assess(&task.spec.desc, &footprint, &run.config.triage).score;
    (f64::from(score + 2) * run.config.limits.minutes_per_point * 60_000.0) as u64
}

/// The task that a description starts with, or else the only one that fits.
fn task_named(run: &Run, role: Role, description: &str) -> Flow<TaskId> {
    let description = description.trim_start();
    let rest = description.trim_start_matches(TaskId::allows);
    let first = description.strip_suffix(rest).unwrap_or_default();
    let is_label = rest.starts_with(':') && first.contains(|c: char| c.is_ascii_digit());
    if is_label || run.task(&first.into()).is_some() {
        return Ok(first.into());
    }
    let stage = match role {
        Role::Coder => Stage::Code,
        _ => Stage::Review,
    };
    let running: Vec<&Task> = run.running().collect();
    let fitting: Vec<&Task> = run.running().filter(|it| it.stage == stage).collect();
    match (&*running, &*fitting, &*run.tasks, run.wait_on(None)) {
        ([task], ..) | (_, [task], ..) => Ok(task.id().clone()),
        (_, _, [task], _) => Ok(task.id().clone()),
        (.., Some(wait)) => refuse(wait.as_reason()),
        ([], ..) => refuse!("No task is running, so there is nothing to work on."),
        _ => refuse!("Start the description with the task's id, as in \"t1: add the parser\"."),
    }
}

/// Gives the role of an extra reviewer, where that is who is due.
fn require_fit(run: &Run, task: &Task, role: Role, agent: &str) -> Flow<Option<String>> {
    let (id, tier) = (task.id(), task.spec.tier);
    let is_worn = task.stage != Stage::Code && task.attempts.reworks >= MAX_REWORKS;
    match (role, task.stage, task.failures.last()) {
        (Role::Coder, ..) if run.is_attended(id) => {
            refuse!("A subagent is already at work on {id}.")
        }
        (Role::Coder, ..) if is_worn => refuse!(
            "Task {id} has been sent back {MAX_REWORKS} times without a failure. Let the gate judge it."
        ),
        (Role::Coder, ..) if agent != tier.agent() => {
            let (tier, coder) = (text::name(tier), tier.agent());
            refuse!("Task {id} is on the {tier} tier, which {coder} codes.")
        }
        (Role::Coder, ..) => Ok(None),
        (_, Stage::Code, Some(Failure { summary, .. })) => {
            refuse!("Task {id} needs a coder first. Its last failure stands: {summary}")
        }
        (_, Stage::Code, None) => {
            refuse!("No coder has finished {id}, so there is nothing to review.")
        }
        (_, Stage::Check, _) => refuse!("The change of {id} has not passed its checks."),
        _ => next_reviewer(run, task),
    }
}

/// The panel comes first, then each specialist.
fn next_reviewer(run: &Run, task: &Task) -> Flow<Option<String>> {
    let taken = |role: Option<&String>| {
        let judged = task.verdicts_on_change().map(|it| &it.specialist);
        let at_work = run.reviewers_at_work(task).map(|it| &it.specialist);
        let roles = judged.chain(at_work);
        roles.filter(|it| it.as_ref() == role).count()
    };
    let has_room = taken(None) < run.panel_size(task).max(1);
    let is_needed = has_room && run.panel(task) != Judgement::Passed;
    let (id, specialists) = (task.id(), run.extra_reviewers(task));
    match specialists.iter().find(|it| taken(Some(&it.name)) == 0) {
        Some(role) if !is_needed => Ok(Some(role.name.clone())),
        _ if has_room => Ok(None),
        _ => refuse!("This change of {id} has all the reviewers that it gets."),
    }
}

/// The first place in a panel that no reviewer of this change has.
fn free_angle(run: &Run, task: &Task) -> Option<usize> {
    let judged = task.verdicts_on_change().map(|it| it.angle);
    let taken = Vec::from_iter(judged.chain(run.reviewers_at_work(task).map(|it| it.angle)));
    let size = Some(run.panel_size(task)).filter(|it| *it > 1)?;
    (0..size).find(|it| !taken.contains(&Some(*it)))
}

/// Ties a child session to the dispatch whose ticket its first message bears. A ticket works once.
pub fn join(draft: &mut Draft, ticket: Ticket) -> Answer {
    let Some(agent) = draft.scene.caller.agent() else {
        return Answer::Nothing;
    };
    let fits = |dispatch: &&Dispatch| dispatch.role == agent.role && dispatch.session.is_none();
    let Some(dispatch) = draft.run.dispatch(ticket).filter(fits) else {
        return Answer::Nothing;
    };
    let (session, model, brief) = (agent.session.clone(), dispatch.model.clone(), String::new());
    draft.emit(Event::Bound { ticket, session });
    Answer::Dispatched { brief, model }
}
