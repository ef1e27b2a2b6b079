//! The person's decisions, from OpenCode's prompt or the command line.

use workflow::*;

use crate::waivers::{
    accept_leftovers, allow_declared, skip_agent, waivable, waive_check, waive_failure,
};
use crate::{World, integration, progress, proposal};

/// Puts what waits to the person through OpenCode's prompt. Unless `again`, only what they have not been asked.
pub fn prompt(turn: &mut Turn, world: &World, again: bool) -> Flow<()> {
    let run = turn.run()?;
    let is_due = |wait: &&Wait| wait.asked != Some(run.turn()) || again;
    let waits = run.wait_on(None).into_iter().chain(
        run.waits
            .iter()
            .filter(|_| again && run.wait_on(None).is_none()),
    );
    let Some(wait) = waits.filter(is_due).min_by_key(|wait| wait.asked).cloned() else {
        return Ok(());
    };
    let Some(&(choice, effect)) = wait.choices().first() else {
        return Ok(());
    };
    let effect = if wait.kind == WaitKind::Conflict {
        "take it as a branch"
    } else {
        effect
    };
    let question = Question {
        title: format!("{} Allow to {effect}.", wait.why),
        detail: wait.detail(run).join("\n"),
    };
    // One call asks one question. Where the wait changed while it was open, the answer is not for this one.
    let asking = Effect::Ask(question);
    let is_other_question =
        |(done, _): &(Effect, Performed)| matches!(done, Effect::Ask(_)) && *done != asking;
    if turn.scene.performed.iter().any(is_other_question) {
        return Ok(());
    }
    let via = match turn.perform(asking)? {
        Performed::Answered(Answer::Approved) => Via::Prompt,
        // `--auto` may start a plan and land it. It may not lift a limit or waive a failure, or no loop would end.
        Performed::Answered(Answer::Automatic)
            if matches!(wait.kind, WaitKind::Plan | WaitKind::Merge) =>
        {
            Via::Automatic
        }
        _ => {
            turn.emit(Event::Unanswered(Released {
                kind: wait.kind,
                task: wait.task,
            }));
            return Ok(());
        }
    };
    if wait.kind == WaitKind::Conflict {
        return take(turn, world, &WayOut::Branch(None), via);
    }
    let reason =
        (choice == Choice::Waive).then(|| format!("Waived at OpenCode's prompt. {}", wait.why));
    settle(turn, world, &wait, choice, via, reason).map(drop)
}

fn take(turn: &mut Turn, world: &World, way: &WayOut, via: Via) -> Flow<()> {
    let kind = WaitKind::Conflict;
    let decided = Event::Decided(Decided {
        choice: Choice::Approve,
        via,
        about: Some(kind),
        task: None,
        reason: None,
    });
    integration::take(
        turn,
        world.git,
        way,
        [decided, Event::Released(Released { kind, task: None })],
    )
}

/// Carries out a command of the person's, then whatever it has cleared the way for.
pub fn command(turn: &mut Turn, world: &World, decision: &Decision) -> Flow<Reply> {
    let run = turn.run()?;
    let is_landing = run.is_isolated() && run.is_all_done() && !run.has_ended();
    let is_cut_off = is_landing && run.waits.is_empty() && run.merge_approved;
    let mut said = String::new();
    match &decision.way_out {
        Some(way) if run.waits.iter().any(|wait| wait.kind == WaitKind::Conflict) => {
            take(turn, world, way, Via::Cli)?
        }
        Some(way @ WayOut::Branch(_)) if run.has_ended() && run.unlanded().is_some() => {
            take(turn, world, way, Via::Cli)?;
            said = turn.run()?.reason.clone().unwrap_or_default();
        }
        _ if turn.is_resumed()
            || (is_cut_off && decision.choice == Choice::Approve && !decision.reload_config) => {}
        Some(_) => {
            return refuse(
                "--markers and --branch are for a result that could not land, and there is none.",
            );
        }
        None => said = decide(turn, world, decision)?.text,
    }
    progress::advance(turn, world)?;
    let run = turn.run()?;
    let outcome = match run.waits.first() {
        _ if !is_landing => String::new(),
        Some(wait) => format!("{} You can run {}.", wait.why, wait.commands().join(", ")),
        None if run.phase == Phase::Done => run
            .reason
            .clone()
            .unwrap_or("The result is in your files, uncommitted.".into()),
        None if run.has_ended() => run
            .unlanded()
            .map(|name| format!("The work stays on {name}."))
            .unwrap_or_default(),
        None => "The run goes on with your next message.".into(),
    };
    Ok(Reply::say(format!("{said} {outcome}").trim()))
}

fn decide(turn: &mut Turn, world: &World, decision: &Decision) -> Flow<Reply> {
    let Decision {
        choice,
        task,
        check,
        reason,
        reload_config,
        ..
    } = decision.clone();
    let record = Event::Decided(Decided {
        choice,
        via: Via::Cli,
        about: None,
        task: task.clone(),
        reason: reason.clone(),
    });
    let run = turn.run()?;
    let id = run.id.clone();
    if run.has_ended() {
        return match choice {
            Choice::Waive => accept_leftovers(turn, world, record, reason),
            _ => refuse(format!(
                "Nothing waits for you: run {id} is {}.",
                text::name(run.phase)
            )),
        };
    }
    if choice == Choice::Abort {
        turn.emit(record);
        attempts::abort(
            turn,
            world.git,
            reason.unwrap_or("The person aborted it.".into()),
        )?;
        return Ok(Reply::say(format!(
            "Run {id} is aborted. Its edits stay where they are."
        )));
    }
    if let Some(id) = &task {
        turn.task(id)?;
    }
    let mut said = Vec::new();
    if reload_config {
        reload(turn, world)?;
        said.push(format!("Run {id} now follows pawl.json as it is on disk."));
    }
    match (chosen_wait(turn.run()?, task.as_deref())?, choice, check) {
        (wait, Choice::Waive, Some(check))
            if wait
                .as_ref()
                .is_none_or(|wait| wait.check.as_ref() != Some(&check)) =>
        {
            turn.emit(record);
            said.push(waive_check(turn, check, reason.unwrap_or_default())?);
        }
        (Some(wait), ..) => said.push(settle(turn, world, &wait, choice, Via::Cli, reason)?),
        (None, Choice::Waive, _) => {
            let has_failed = |it: &&Task| {
                it.stage == Stage::Code && task.as_ref().is_none_or(|id| *id == it.spec.id)
            };
            let failed = turn
                .run()?
                .with_status(Status::Running)
                .filter(has_failed)
                .find(|it| !it.failures.is_empty());
            let Some(failed) = failed.map(|task| task.spec.id.clone()) else {
                return refuse(
                    "There is no failure to waive. To waive a check for the run, give --check NAME.",
                );
            };
            waivable(turn, &failed)?;
            turn.emit(record);
            said.push(waive_failure(turn, &failed, &reason.unwrap_or_default())?);
        }
        (None, ..) if reload_config => turn.emit(record),
        (None, ..) => return refuse(format!("Nothing waits for you in run {id}.")),
    }
    Ok(Reply::say(said.join(" ")))
}

fn chosen_wait(run: &Run, task: Option<&str>) -> Flow<Option<Wait>> {
    match (run.wait_on(task), run.waits.as_slice()) {
        (Some(wait), _) => Ok(Some(wait.clone())),
        (None, [only]) if task.is_none() => Ok(Some(only.clone())),
        (None, waits) if task.is_some() || waits.is_empty() => Ok(None),
        (None, waits) => {
            let tasks = text::listing(waits.iter().filter_map(|wait| wait.task.as_ref()));
            refuse(format!(
                "Several tasks wait for you: {tasks}. Name one with --task."
            ))
        }
    }
}

fn reload(turn: &mut Turn, world: &World) -> Flow<()> {
    let json = world.settings.current()?;
    Config::parse(&json)?;
    turn.emit(Event::Reconfigured(json));
    let is_judged = |task: &&Task| matches!(task.stage, Stage::Review | Stage::Complete);
    let judged = turn
        .run()?
        .with_status(Status::Running)
        .filter(is_judged)
        .map(|task| task.spec.id.clone());
    judged
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|id| turn.emit(Event::Voided(id)));
    Ok(())
}

/// Carries out a decision on a wait, and says what it did.
fn settle(
    turn: &mut Turn,
    world: &World,
    wait: &Wait,
    choice: Choice,
    via: Via,
    reason: Option<String>,
) -> Flow<String> {
    let Some((_, effect)) = wait
        .choices()
        .iter()
        .find(|(offered, _)| *offered == choice)
    else {
        return refuse(format!(
            "{} You can run {}.",
            wait.why,
            wait.commands().join(", ")
        ));
    };
    if (wait.kind, choice) == (WaitKind::Moved, Choice::Approve) {
        base::follow_head(turn, world.git)?;
    }
    let (kind, task) = (wait.kind, wait.task.clone());
    if let (WaitKind::Exhausted, Choice::Waive, Some(id)) = (kind, choice, &task) {
        waivable(turn, id)?;
    }
    turn.emit(Event::Decided(Decided {
        choice,
        via,
        about: Some(kind),
        task: task.clone(),
        reason: reason.clone(),
    }));
    turn.emit(Event::Released(Released {
        kind,
        task: task.clone(),
    }));
    let rejection = format!(
        "The person rejected it{}",
        reason.as_ref().map_or(".".into(), |why| format!(": {why}"))
    );
    match (kind, choice, task) {
        (WaitKind::Plan, Choice::Approve, _) => {
            if via != Via::Automatic {
                allow_declared(turn)?;
            }
            proposal::adopt(turn, world)?;
        }
        (WaitKind::Plan, ..) => {
            turn.emit(Event::PlanRejected(rejection));
            attempts::end_if_finished(turn)?;
        }
        (_, Choice::Reject, None) => attempts::abort(turn, world.git, rejection)?,
        (_, Choice::Reject, Some(id)) => attempts::fail_task(turn, world.git, &id, rejection)?,
        (WaitKind::RedCheck, Choice::Waive, _) => {
            waive_check(
                turn,
                wait.check.clone().unwrap_or_default(),
                reason.unwrap_or_default(),
            )?;
        }
        (WaitKind::Exhausted, Choice::Waive, Some(id)) => {
            drop(waive_failure(turn, &id, &reason.unwrap_or_default())?)
        }
        (_, Choice::Waive, Some(id)) => skip_agent(turn, id, reason.unwrap_or_default())?,
        (WaitKind::Exhausted | WaitKind::Blocked | WaitKind::Mishaps, _, Some(id)) => {
            turn.emit(Event::Refreshed(id));
            if let Some(text) = reason {
                turn.emit(Event::Messaged(Message {
                    turn: turn.run()?.turn(),
                    text,
                }));
            }
        }
        (WaitKind::Budget, ..) if turn.run()?.is_past_hard_cap() => turn.emit(Event::CapRaised),
        _ => {}
    }
    Ok(format!("Recorded: {effect}."))
}
