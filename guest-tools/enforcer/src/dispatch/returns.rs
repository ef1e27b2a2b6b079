//! Closing a dispatch when its subagent returns.

use workflow::calls::{Answer, DispatchReturn, Draft, Flow};
use workflow::events::{Event, Returned};
use workflow::ids::TaskId;
use workflow::model::{Role, WaitKind};
use workflow::rules::reports;
use workflow::rules::review::Judgement;
use workflow::text::{clip_middle, first_line};

/// How often a dispatch that ended without an outcome is repeated before the person is asked.
pub const RETRIES: u32 = 3;
const LONGEST_REPORT: usize = 4000;
const NO_VERDICT: &str = "The adversary gave no verdict.";
const ADVICE: &str =
    "The planner's reply is advice. Nothing starts until you pass the tasks to pawl_dag.";

pub fn close(draft: &mut Draft, returned: DispatchReturn) -> Flow<Answer> {
    let run = &draft.run;
    let is_own = draft.scene.caller.belongs_to(run);
    let open = run.dispatches.iter().find(|it| it.call == returned.call);
    let Some(dispatch) = open.filter(|_| is_own).cloned() else {
        return Ok(Answer::Nothing);
    };
    let (ticket, role, task, at) = (dispatch.ticket, dispatch.role, dispatch.task, dispatch.at);
    let answer = |text, hides_report| Answer::Returned {
        task: task.clone(),
        text,
        hides_report,
    };
    let words = reports::unwrapped(&returned.report);
    let mut event = Returned {
        ticket,
        report: clip_middle(&words, LONGEST_REPORT),
        error: returned.error,
        fields: Vec::new(),
        millis: draft.scene.now.saturating_sub(at).try_into().unwrap_or(0),
    };
    let Some(id) = &task else {
        // A planner that failed is not waited for:
        // the plan needs the person's approval in any case.
        draft.emit_all(vec![Event::Returned(event), Event::Advised]);
        return Ok(answer(ADVICE.into(), false));
    };
    let has_verdict = run.known_task(id)?.verdict_of(ticket).is_some();
    let cut_short = run.cut_short(id).map(|wait| wait.why.clone());
    event.error = match role {
        Role::Adversary if !has_verdict => event.error.or(Some(NO_VERDICT.into())),
        Role::Coder if cut_short.is_none() => event.error,
        _ => None,
    };
    let owed = run.owed_fields(run.known_task(id)?, role, None);
    event.fields = reports::fields(&words, &owed);
    let error = event.error.as_deref().map(|it| first_line(it, 300));
    draft.emit(Event::Returned(event));

    let judgement = draft.run.judgement(draft.run.known_task(id)?);
    // A reviewer's report would tell the orchestrator, and so the next reviewer, which way it went.
    let hides_report = has_verdict && matches!(judgement, Judgement::Open(_));
    let text = match (error, judgement) {
        (Some(error), _) => after_error(draft, id, &error)?,
        _ if !has_verdict => cut_short.unwrap_or_default(),
        (_, Judgement::Open(_)) => {
            format!("A verdict on {id} is recorded, and the panel has not yet decided.")
        }
        (_, Judgement::Passed) => format!("The review of {id} is recorded: passed."),
        (_, Judgement::Failed) => format!("The review of {id} is recorded: failed."),
    };
    Ok(answer(text, hides_report))
}

fn after_error(draft: &mut Draft, id: &TaskId, error: &str) -> Flow<String> {
    let errors = draft.run.known_task(id)?.attempts.errors;
    if errors > RETRIES && draft.run.wait_on(Some(id)).is_none() {
        let why = format!(
            "Task {id}: its agent stopped without an outcome {errors} times in a row. The last time: {error}"
        );
        draft.wait(WaitKind::Errors, Some(id), why);
    }
    Ok(format!(
        "The dispatch for {id} ended without an outcome, which costs no attempt. {error}"
    ))
}
