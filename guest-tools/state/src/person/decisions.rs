//! The person's decisions, from a prompt or the command line.

use workflow::calls::{Answer, Decision, Draft, Flow, PromptAnswer, Settings, Trees, refuse};
use workflow::events::{Decided, Event};
use workflow::ids::TaskId;
use workflow::model::{
    Choice, Declined, Effect, Fault, Job, Message, Phase, Purpose, Run, Stage, Task, Via, Wait,
    WaitKind, Waiver, WayOut,
};
use workflow::text::{self, listing};

use crate::person::waivers;

pub trait World: Settings + Trees {}

impl<T: Settings + Trees> World for T {}

fn decided(choice: Choice, via: Via, wait: Option<&Wait>, reason: Option<String>) -> Decided {
    Decided {
        choice,
        via,
        about: wait.map(|it| it.kind),
        task: wait.and_then(|it| it.task.clone()),
        reason,
        way_out: None,
    }
}

pub fn answer(draft: &mut Draft, wait: &Wait, answer: PromptAnswer) -> Flow<()> {
    // Where the wait changed while the prompt was open, the answer is not for this one.
    let (true, Some(&(choice, _))) = (draft.run.waits.contains(wait), wait.choices().first())
    else {
        return Ok(());
    };
    draft.record_message();
    let via = match (answer, wait.kind) {
        (PromptAnswer::Rejected(said @ Some(_)), WaitKind::Tests)
        | (PromptAnswer::Rejected(said), WaitKind::NewChecks) => {
            return settle(draft, wait, Choice::Reject, Via::Prompt, said).map(drop);
        }
        // The run can do without what it is only offered.
        (PromptAnswer::Unanswered, WaitKind::NewChecks) => {
            draft.emit(Event::Released(wait.key()));
            return Ok(());
        }
        // One key rejects a prompt, so it gives nothing up.
        (PromptAnswer::Rejected(said), _) => {
            let key = wait.key();
            draft.emit(Event::Declined { key, said });
            return Ok(());
        }
        (PromptAnswer::Approved, _) => Via::Prompt,
        (PromptAnswer::Automatic, kind) if kind.takes_automatic_yes() => Via::Automatic,
        _ => {
            draft.emit(Event::Unanswered(wait.key()));
            return Ok(());
        }
    };
    if wait.kind == WaitKind::Conflict {
        take_way_out(draft, WayOut::Branch(None), via);
        return Ok(());
    }
    let reason = (choice == Choice::Waive).then(|| {
        format!(
            "Waived at {}'s prompt. {}",
            draft.run.owner.assistant, wait.why
        )
    });
    settle(draft, wait, choice, via, reason).map(drop)
}

fn take_way_out(draft: &mut Draft, way: WayOut, via: Via) {
    let mut record = decided(Choice::Approve, via, None, None);
    (record.about, record.way_out) = (Some(WaitKind::Conflict), Some(way));
    draft.emit(Event::Decided(record));
}

/// Records a command of the person's, and says what it did.
pub fn command(draft: &mut Draft, world: &dyn World, decision: Decision) -> Flow<String> {
    let (run, id) = (&draft.run, draft.run.id.clone());
    let mut record = decided(decision.choice, Via::Cli, None, decision.reason.clone());
    record.task = decision.task.clone();
    let is_approved = run.integration().is_some_and(|it| it.is_approved);
    let is_cut_off = run.is_due_to_land() && run.waits.is_empty() && is_approved;
    let can_be_branch = run.has_ended() && run.unlanded().is_some();
    let can_take = |way: &WayOut| {
        run.wait_of(WaitKind::Conflict).is_some() || (can_be_branch && *way != WayOut::Markers)
    };
    match (&decision.way_out, decision.choice) {
        (Some(way), _) if can_take(way) => {
            take_way_out(draft, way.clone(), Via::Cli);
            Ok(String::new())
        }
        (_, Choice::Approve) if is_cut_off && !decision.reload_config => Ok(String::new()),
        (Some(_), _) => refuse!(
            "--markers and --branch are for a result that could not land, and there is none."
        ),
        (_, Choice::Waive) if run.has_ended() => waivers::accept_leftovers(draft, world, record),
        _ if run.has_ended() => {
            let phase = text::name(run.phase());
            refuse!("Nothing waits for you: run {id} is {phase}.")
        }
        (_, Choice::Abort) => {
            require_stoppable(run)?;
            draft.emit(Event::Decided(record));
            let reason = decision
                .reason
                .unwrap_or("It was ended with `pawl abort`.".into());
            abort(draft, reason)?;
            Ok(format!(
                "Run {id} is aborted. Its edits stay where they are."
            ))
        }
        _ => steer(draft, world, decision, record),
    }
}

/// For a command that lets the run go on. `record` is stored where it answers no wait.
fn steer(
    draft: &mut Draft,
    world: &dyn World,
    decision: Decision,
    record: Decided,
) -> Flow<String> {
    let (id, task) = (draft.run.id.clone(), decision.task.as_ref());
    let why = decision.reason.clone().unwrap_or_default();
    task.map(|id| draft.run.known_task(id)).transpose()?;
    let wait = chosen_wait(&draft.run, task)?;
    let mut said = Vec::new();
    if decision.reload_config {
        reload(draft, world)?;
        said.push(format!("Run {id} now follows pawl.json as it is on disk."));
    }
    let waits_for = wait.as_ref().and_then(|wait| wait.check.clone());
    match (wait, decision.choice, decision.check) {
        (Some(mut wait), Choice::Waive, Some(check)) if waits_for.as_ref() == Some(&check) => {
            wait.red = None;
            said.push(settle(
                draft,
                &wait,
                Choice::Waive,
                Via::Cli,
                decision.reason,
            )?);
            return Ok(said.join(" "));
        }
        (_, Choice::Waive, Some(check)) => {
            said.push(waivers::waive_check(draft, check, None, &why)?)
        }
        (Some(wait), choice, _) => {
            said.push(settle(draft, &wait, choice, Via::Cli, decision.reason)?);
            return Ok(said.join(" "));
        }
        (None, Choice::Waive, _) => {
            let failed = failed_task(&draft.run, task)?;
            said.push(waivers::waive_failure(draft, &failed, &why)?);
        }
        (None, ..) if decision.reload_config => {}
        (None, ..) => refuse!("Nothing waits for you in run {id}."),
    }
    draft.emit(Event::Decided(record));
    Ok(said.join(" "))
}

fn failed_task(run: &Run, named: Option<&TaskId>) -> Flow<TaskId> {
    let has_failed = |task: &&Task| task.stage == Stage::Code && !task.failures.is_empty();
    let mut failed = run.running().filter(has_failed).map(Task::id);
    match failed.find(|id| named.is_none_or(|named| named == *id)) {
        Some(id) => Ok(id.clone()),
        None => refuse!(
            "There is no failure to waive. To waive a check for the run, give --check NAME."
        ),
    }
}

fn chosen_wait(run: &Run, task: Option<&TaskId>) -> Flow<Option<Wait>> {
    match (run.wait_on(task), run.waits.as_slice()) {
        (Some(wait), _) => Ok(Some(wait.clone())),
        (None, [only]) if task.is_none() => Ok(Some(only.clone())),
        (None, waits) if task.is_some() || waits.is_empty() => Ok(None),
        (None, waits) => refuse!(
            "Several tasks wait for you: {}. Name one with --task.",
            listing(waits.iter().filter_map(|it| it.task.as_ref()))
        ),
    }
}

fn reload(draft: &mut Draft, settings: &dyn Settings) -> Flow<()> {
    draft.emit(Event::Reconfigured(settings.current()?));
    // Those that are not running may yet be reopened, or started again.
    let examined = draft.run.tasks.iter().filter(|it| it.is_examined());
    draft.emit_all(examined.map(|it| Event::Voided(it.id().clone())).collect());
    Ok(())
}

/// Records a decision on a wait, and says what it does.
pub fn settle(
    draft: &mut Draft,
    wait: &Wait,
    choice: Choice,
    via: Via,
    reason: Option<String>,
) -> Flow<String> {
    let Some((_, effect)) = wait.choices().iter().find(|(it, _)| *it == choice) else {
        return refuse(wait.with_commands());
    };
    match (wait.kind, choice, &wait.task) {
        (WaitKind::Exhausted, Choice::Waive, Some(id)) => drop(waivers::waivable(&draft.run, id)?),
        (_, Choice::Reject, None) => require_stoppable(&draft.run)?,
        _ => {}
    }
    let record = decided(choice, via, Some(wait), reason.clone());
    draft.emit(Event::Decided(record));
    if (wait.kind, choice) == (WaitKind::NewChecks, Choice::Approve) {
        let adding = Effect::AddChecks(wait.offered.clone());
        draft.request(wait.task.as_ref(), adding, Purpose::AddChecks);
        return Ok(format!("Recorded: {effect}."));
    }
    // A run that follows HEAD is let go once its tasks' bases have moved along.
    if !draft.run.person.follows_head || wait.kind != WaitKind::Moved {
        draft.emit(Event::Released(wait.key()));
    }
    let why = reason.clone().unwrap_or_default();
    let said = reason.clone();
    let rejection = Declined { said }.reason();
    match (wait.kind, choice, wait.task.clone()) {
        (WaitKind::Plan, Choice::Approve, _) if matches!(via, Via::Prompt | Via::Cli) => {
            waivers::allow_declared(draft)
        }
        (WaitKind::Plan, Choice::Reject, _) => draft.emit(Event::PlanRejected(rejection)),
        (WaitKind::NewChecks, ..) => {}
        (_, Choice::Reject, None) => abort(draft, rejection)?,
        (WaitKind::Tests, Choice::Reject, Some(task)) => {
            if let Some(mut failure) = wait.doubt.clone().map(|it| *it) {
                failure.summary += &reason
                    .map(|it| format!(" They said: {it}"))
                    .unwrap_or_default();
                draft.emit(Event::SentBack { task, failure });
            }
        }
        (_, Choice::Reject, Some(task)) => draft.fail(&task, rejection),
        (WaitKind::RedCheck, Choice::Waive, _) => {
            let check = wait.check.clone().unwrap_or_default();
            waivers::waive_check(draft, check, wait.red.clone(), &why)?;
        }
        (WaitKind::Tests | WaitKind::Loss | WaitKind::Unread, ..) => {
            waivers::allow(draft, wait, choice, reason)
        }
        (WaitKind::Unsettled, Choice::Waive, Some(id)) => draft.emit(Event::Waived(Waiver::new(
            Fault::Unsettled,
            "",
            Some(&id),
            &why,
        ))),
        (WaitKind::Exhausted, Choice::Waive, Some(id)) => {
            waivers::waive_failure(draft, &id, &why)?;
        }
        (_, Choice::Waive, Some(id)) => waivers::skip_agent(draft, id, &why)?,
        (WaitKind::Exhausted | WaitKind::Blocked | WaitKind::Errors, _, Some(id)) => {
            draft.emit(Event::Refreshed(id));
            let number = draft.run.message();
            let message = reason.map(|text| Event::Messaged(Message { number, text }));
            draft.emit_all(Vec::from_iter(message));
        }
        (WaitKind::Budget, ..) if draft.run.is_past_hard_cap() => draft.emit(Event::CapRaised),
        _ => {}
    }
    Ok(format!("Recorded: {effect}."))
}

/// The run takes the checks once `pawl.json` has them, and no other edit of that file.
pub fn adopt_checks(draft: &mut Draft, job: &Job) -> Flow<Answer> {
    draft.close(job)?;
    let (Effect::AddChecks(checks), Some(wait)) =
        (&job.effect, draft.run.wait_on(job.task.as_ref()))
    else {
        return Ok(Answer::Nothing);
    };
    let (key, config) = (wait.key(), draft.run.config.with_checks(checks)?);
    draft.emit_all(vec![Event::Reconfigured(config), Event::Released(key)]);
    let names = listing(checks.iter().map(|it| &it.name));
    Ok(Answer::Text(format!(
        "pawl.json now has these checks: {names}."
    )))
}

fn require_stoppable(run: &Run) -> Flow<()> {
    match run.begun_landing() {
        Some(_) => refuse!(
            "The run is landing, and stopping now would leave half of it. `pawl approve` carries it through."
        ),
        None => Ok(()),
    }
}

/// Ends a run early. Its edits stay in the tree, and on record.
pub fn abort(draft: &mut Draft, reason: String) -> Flow<()> {
    require_stoppable(&draft.run)?;
    for id in Vec::from_iter(draft.run.running().map(Task::id).cloned()) {
        draft.fail(&id, "the run was aborted".into());
    }
    draft.end(Phase::Aborted, Some(reason));
    Ok(())
}
