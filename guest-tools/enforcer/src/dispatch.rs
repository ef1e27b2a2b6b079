//! Who may be dispatched, on which task, and how the child session is tied to it.

use workflow::repository::{Experience, Knowledge, Trees};
use workflow::*;

use crate::{brief, route};

/// How often work that has not failed may be sent back to a coder.
const MAX_REWORKS: u32 = 3;

fn role_of(agent: &str) -> Option<Role> {
    match agent {
        "pawl-planner" => Some(Role::Planner),
        "pawl-coder" | "pawl-coder-hard" => Some(Role::Coder),
        "pawl-adversary" => Some(Role::Adversary),
        _ => None,
    }
}

pub fn open(
    turn: &mut Turn,
    git: &dyn Trees,
    knowledge: &dyn Knowledge,
    experience: &dyn Experience,
    request: &DispatchRequest,
) -> Flow<Reply> {
    turn.require_orchestrator("dispatch subagents")?;
    let Some(role) = role_of(&request.agent) else {
        return refuse(format!(
            "\"{}\" is not one of Pawl's subagents, so its work would go unchecked.",
            request.agent
        ));
    };
    for (is_used, what) in [
        (
            request.resumes,
            "resume an earlier subagent: leave out its session id (task_id or sessionID)",
        ),
        (request.overrides_model, "choose its model: pawl.json does"),
        (request.background, "run in the background"),
    ] {
        if is_used {
            return refuse(format!("A dispatch may not {what}."));
        }
    }

    let run = turn.live_run()?;
    // A host that died before it could answer is asked again.
    if let Some(same) = run
        .dispatches
        .iter()
        .find(|open| open.call == request.call && open.session.is_none())
    {
        return Ok(Reply {
            model: same.model.clone(),
            ..Reply::say(brief::write(turn, git, knowledge, same)?)
        });
    }
    if let Some(why) = budget::hold_if_spent(turn) {
        return refuse(why);
    }
    let mut dispatch = Dispatch {
        deadline: None,
        ticket: 0,
        call: request.call.clone(),
        role,
        task: None,
        model: None,
        at: turn.scene.now,
        specialist: None,
        routing: None,
        fingerprint: None,
        session: None,
    };
    if role != Role::Planner {
        let id = task_named(turn, role, &request.description)?;
        change::require_steady_head(turn, git)?;
        back_off(turn, &id)?;
        if role == Role::Coder {
            admit_coder(turn, git, &id, &request.agent)?;
        } else {
            dispatch.specialist = admit_adversary(turn, git, &id)?;
            dispatch.fingerprint = turn.task(&id)?.fingerprint().map(String::from);
        }
        dispatch.deadline = Some(turn.scene.now + time_limit(turn.run()?, turn.task(&id)?));
        dispatch.task = Some(id);
    }
    dispatch.ticket = turn.run()?.tickets + 1;
    let brief = brief::write(turn, git, knowledge, &dispatch)?;
    route::assign(turn, experience, &mut dispatch, &brief)?;
    let reply = Reply {
        model: dispatch.model.clone(),
        ..Reply::say(brief)
    };
    turn.emit(Event::Dispatched(dispatch));
    Ok(reply)
}

/// In milliseconds.
fn time_limit(run: &Run, task: &Task) -> u64 {
    let score = score::assess(
        &task.spec.desc,
        &score::Footprint::of_names(&task.spec.files),
        &run.config.triage,
    )
    .score;
    (f64::from(score + 2) * run.config.limits.minutes_per_point * 60_000.0) as u64
}

/// The task that a description starts with, or else the only one that fits.
fn task_named(turn: &Turn, role: Role, description: &str) -> Flow<String> {
    let run = turn.run()?;
    let is_id = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let description = description.trim_start();
    let first = description.split(|c| !is_id(c)).next().unwrap_or_default();
    let is_label = description
        .get(first.len()..)
        .is_some_and(|rest| rest.starts_with(':'));
    if run.task(first).is_some() || (is_label && first.contains(|c: char| c.is_ascii_digit())) {
        return Ok(turn.task(first)?.spec.id.clone());
    }
    let running: Vec<&Task> = run.with_status(Status::Running).collect();
    let stage = if role == Role::Coder {
        Stage::Code
    } else {
        Stage::Review
    };
    let fitting: Vec<&Task> = running
        .iter()
        .copied()
        .filter(|task| task.stage == stage)
        .collect();
    match (running.as_slice(), fitting.as_slice(), run.wait_on(None)) {
        ([task], ..) | (_, [task], _) => Ok(task.spec.id.clone()),
        (.., Some(wait)) => refuse(format!("This waits for the person. {}", wait.why)),
        ([], ..) => refuse("No task is running, so there is nothing to work on."),
        _ => refuse("Start the description with the task's id, as in \"t1: add the parser\"."),
    }
}

/// Gives a provider that failed a moment to recover.
fn back_off(turn: &Turn, id: &str) -> Flow<()> {
    match turn.running_task(id)?.mishaps {
        0 => Ok(()),
        mishaps => turn
            .perform(Effect::Sleep(500 << mishaps.min(attempts::MISHAP_RETRIES)))
            .map(drop),
    }
}

fn admit_coder(turn: &mut Turn, git: &dyn Trees, id: &str, agent: &str) -> Flow<()> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    if run.at_work(id, Role::Coder) + run.at_work(id, Role::Adversary) > 0 {
        return refuse(format!("A subagent is already at work on {id}."));
    }
    if task.stage != Stage::Code && task.reworks >= MAX_REWORKS {
        return refuse(format!(
            "Task {id} has been sent back {MAX_REWORKS} times without a failure. Let the gate judge it."
        ));
    }
    if !task.needs_base() {
        change::observe(turn, git, id, change::Author::Unknown)?;
    }
    worktrees::open(turn, git, id)?;
    // What it took over from an earlier run may have raised its tier or used up its attempts.
    let tier = turn.running_task(id)?.spec.tier;
    if agent != agent_for(tier) {
        return refuse(format!(
            "Task {id} is on the {} tier, which {} codes.",
            text::name(tier),
            agent_for(tier)
        ));
    }
    Ok(())
}

/// Gives the role of its seat, where it is an extra reviewer.
fn admit_adversary(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<Option<String>> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    match (task.stage, task.failures.last()) {
        (Stage::Code, Some(failure)) => {
            return refuse(format!(
                "Task {id} needs a coder first. Its last failure stands: {}",
                failure.summary
            ));
        }
        (Stage::Code, None) => {
            return refuse(format!(
                "No coder has finished {id}, so there is nothing to review."
            ));
        }
        (Stage::Check, _) => {
            return refuse(format!("The change of {id} has not passed its checks."));
        }
        _ => {}
    }
    let Some(seat) = run.free_seat(task) else {
        return refuse(format!(
            "This change of {id} has all the reviewers that it gets."
        ));
    };
    worktrees::open(turn, git, id)?;
    if !change::is_unchanged(turn, git, id)? {
        return refuse(format!(
            "The change of {id} is no longer the one that was checked."
        ));
    }
    Ok(seat)
}

/// Ties a child session to the dispatch whose ticket its first message bears. A ticket works once.
pub fn join(turn: &mut Turn, ticket: u32) -> Flow<Reply> {
    let caller = &turn.scene.caller;
    let fits = |dispatch: &&Dispatch| {
        (dispatch.ticket, Some(dispatch.role)) == (ticket, caller.role)
            && dispatch.session.is_none()
    };
    let Some(dispatch) = turn
        .scene
        .run
        .iter()
        .flat_map(|run| &run.dispatches)
        .find(fits)
    else {
        return Ok(Reply::nothing());
    };
    let reply = Reply {
        model: dispatch.model.clone(),
        ..Reply::nothing()
    };
    turn.emit(Event::Bound(Bound {
        ticket,
        session: caller.session.clone(),
    }));
    Ok(reply)
}
