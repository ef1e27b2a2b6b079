//! What subagents may tell the gate: an adversary its verdict, a coder that it is blocked.

use serde_json::json;
use workflow::calls::{Answer, Draft, Flow, GateArguments, refuse, required, required_text};
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Fault, Role, Verdict, WaitKind};
use workflow::rules::reports;
use workflow::rules::review::Judgement;
use workflow::text::clip;

const MAX_FINDINGS: usize = 50;

pub fn give(draft: &mut Draft, arguments: GateArguments) -> Flow<Answer> {
    let (id, summary, mut findings) = (arguments.task_id, arguments.summary, arguments.findings);
    let (caller, run) = (&draft.scene.caller, &draft.run);
    let dispatch = caller.dispatch_as(Role::Adversary, &id, run);
    let shown = dispatch.and_then(|it| it.fingerprint.clone());
    let (Some(dispatch), Some(fingerprint)) = (dispatch, shown) else {
        refuse!("Only the adversary that was dispatched for {id} can give its verdict.");
    };
    let (ticket, specialist) = (dispatch.ticket, dispatch.specialist.clone());
    let task = run.known_task(&id)?;
    if task.verdict_of(ticket).is_some() {
        refuse!("You have given your verdict, and it stands.");
    }
    let passed = required(arguments.passed, "passed", "verdict")?;
    findings.retain(|it| !it.issue.trim().is_empty());
    for finding in &mut findings {
        finding.issue = clip(&finding.issue, 2000);
    }
    if !passed && findings.is_empty() {
        return refuse(
            "A failing verdict needs \"findings\" as [{file, line, issue}], so that the coder can act on it.",
        );
    }
    if findings.len() > MAX_FINDINGS {
        refuse!("\"findings\" holds at most {MAX_FINDINGS}. Give the ones that matter most.");
    }
    let owed = run.owed_fields(task, Role::Adversary, specialist.as_ref());
    let missing = reports::form(&reports::missing(&reports::fields(&summary, &owed), &owed));
    if !missing.is_empty() {
        refuse!("Your role's \"summary\" needs these parts, each starting a line: {missing}.");
    }
    let verdict = Verdict {
        ticket,
        fingerprint,
        passed,
        summary: clip(&summary, 2000),
        findings,
        specialist,
        model: dispatch.model.clone(),
        angle: dispatch.angle,
    };
    let task = id.clone();
    draft.emit(Event::Reviewed { task, verdict });
    charge_if_failed(draft, &id)?;
    Ok(Answer::fields(json!({ "recorded": true })))
}

/// Whether the verdicts on the task's change add up to a failed attempt.
pub fn charge_if_failed(draft: &mut Draft, id: &TaskId) -> Flow<bool> {
    let task = draft.run.known_task(id)?;
    let has_failed = task.is_examined() && draft.run.judgement(task) == Judgement::Failed;
    let Some(evidence) = task.evidence.as_ref().filter(|_| has_failed) else {
        return Ok(false);
    };
    let subjects = vec![evidence.fingerprint.to_string()];
    let summary = "The review failed.".into();
    let mut failure = task.failure(Fault::Review, evidence, summary, subjects);
    for verdict in task.verdicts_on_change().filter(|it| !it.passed) {
        failure.summary += format!(" {}", verdict.summary).trim_end();
        failure.findings.extend_from_slice(&verdict.findings);
    }
    draft.charge(id, failure);
    Ok(true)
}

pub fn blocked(draft: &mut Draft, arguments: &GateArguments) -> Flow<Answer> {
    let (id, caller) = (&arguments.task_id, &draft.scene.caller);
    if caller.dispatch_as(Role::Coder, id, &draft.run).is_none() {
        refuse!("Only the coder that was dispatched for {id} can say that it is blocked.");
    }
    let reason = required_text(&arguments.summary, "summary", "blocked")?;
    let why = format!("The coder is blocked on task {id}: {}", clip(reason, 2000));
    draft.wait(WaitKind::Blocked, Some(id), why);
    Ok(Answer::fields(json!({ "recorded": true })))
}
