//! Moving through the plan: starting what is ready, and completing or failing a task.

use serde_json::json;
use workflow::*;

use crate::{World, graph, integration};

/// Does all that needs no agent and no person.
pub fn advance(turn: &mut Turn, world: &World) -> Flow<()> {
    integration::advance(turn, world.git)?;
    start_ready(turn)
}

/// Starts the ready tasks whose files no running one shares, the longest chain first. In place, one runs at a time.
fn start_ready(turn: &mut Turn) -> Flow<()> {
    let run = turn.run()?;
    if run.phase != Phase::Executing
        || run.paused
        || run.wait_on(None).is_some()
        || turn.occupant().is_some()
    {
        return Ok(());
    }
    let mut running: Vec<&Task> = run.with_status(Status::Running).collect();
    let waiting = running
        .iter()
        .filter(|task| run.wait_on(Some(&task.spec.id)).is_some())
        .count();
    let room = if run.is_isolated() {
        run.config.limits.max_parallel as usize + waiting
    } else {
        1
    };
    let chains = graph::chain_lengths(&run.tasks.iter().map(|task| &task.spec).collect::<Vec<_>>());
    let mut ready = run.startable();
    ready.sort_by_key(|task| std::cmp::Reverse(chains.get(task.spec.id.as_str())));
    let mut events = Vec::new();
    for task in ready {
        if running.len() < room
            && !running
                .iter()
                .any(|other| paths::scopes_overlap(&other.spec.files, &task.spec.files))
        {
            running.push(task);
            events.push(Event::TaskStarted(task.spec.id.clone()));
        }
    }
    events.into_iter().for_each(|event| turn.emit(event));
    Ok(())
}

pub fn look_again(turn: &mut Turn, world: &World) -> Flow<()> {
    if !turn.run()?.has_ended() {
        turn.live_run()?;
        // The wait that this may open is put to the person in this same call.
        change::require_steady_head(turn, world.git).ok();
    }
    Ok(())
}

pub fn complete(turn: &mut Turn, world: &World, id: &str) -> Flow<()> {
    if turn.task(id)?.status == Status::Done {
        return Ok(());
    }
    change::require_steady_head(turn, world.git)?;
    if turn.running_task(id)?.stage != Stage::Complete {
        return refuse(format!("Task {id} has not passed the gate."));
    }
    if !change::is_unchanged(turn, world.git, id)? {
        return refuse(format!(
            "The change of {id} is no longer the one that passed, so its evidence is void."
        ));
    }
    integration::integrate(turn, world.git, id)?;
    turn.emit(Event::Completed(id.into()));
    attempts::end_if_finished(turn)
}

pub fn fail(turn: &mut Turn, world: &World, id: &str, reason: Option<String>) -> Flow<()> {
    let (run, task) = (turn.live_run()?, turn.task(id)?);
    if !task.is_unfinished() {
        return refuse(format!("Task {id} is already {}.", text::name(task.status)));
    }
    if let Some(wait) = run.wait_on(None) {
        return refuse(format!("This waits for the person. {}", wait.why));
    }
    attempts::fail_task(
        turn,
        world.git,
        id,
        reason.unwrap_or("the orchestrator gave it up".into()),
    )
}

pub fn reply(turn: &Turn) -> Flow<Reply> {
    let run = turn.run()?;
    let is_ready = |task: &&Task| {
        run.wait_on(None)
            .or(run.wait_on(Some(&task.spec.id)))
            .is_none()
    };
    let ids = |status| {
        Some(
            run.with_status(status)
                .map(|task| &task.spec.id)
                .collect::<Vec<_>>(),
        )
        .filter(|ids| !ids.is_empty())
    };
    let if_ended = |items: Vec<String>| {
        Some(text::listing(items)).filter(|items| run.has_ended() && !items.is_empty())
    };
    turn.answer(json!({
        "phase": run.phase,
        "ready": run.with_status(Status::Running).filter(is_ready).map(|task| &task.spec.id).collect::<Vec<_>>(),
        "combined_checks": run.tip_checks.as_deref().map(checks_summary),
        "failed": ids(Status::Failed),
        "skipped": ids(Status::Skipped),
        "rejected": run.reason.as_ref().filter(|_| !run.has_ended()),
        "waived": if_ended(run.waivers.iter().map(Waiver::line_of_text).collect()),
        "edited_by_the_person": if_ended(run.theirs.clone()),
    }))
}
