//! `pawl_review_gate decide`: pass, retry or escalate, from the evidence on the change as it is now.

use serde_json::json;
use workflow::repository::Trees;
use workflow::*;

use crate::examine::{due_checks, examine, job_under_way};

pub fn decide(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<Reply> {
    turn.require_orchestrator("ask the gate to decide")?;
    let (run, task) = (turn.run()?, turn.task(id)?);
    let mut examined = None;
    if task.status == Status::Running && run.wait_on(Some(id)).is_none()
        || task.status == Status::Pending
    {
        change::require_steady_head(turn, git)?;
        let stage = turn.running_task(id)?.stage;
        if turn.run()?.at_work(id, Role::Coder) > 0 {
            return refuse(format!("The coder is still at work on {id}."));
        }
        let is_judged = matches!(stage, Stage::Review | Stage::Complete);
        if is_judged
            && job_under_way(turn).is_none()
            && change::is_unchanged(turn, git, id)?
            && owes_checks(turn, id)?
        {
            turn.emit(Event::Voided(id.into()));
        }
        if turn.task(id)?.stage == Stage::Check {
            examined = Some(examine(turn, git, id)?);
        }
    }
    let (decision, reason) = judge(turn, id, examined)?;
    turn.answer(
        json!({ "decision": decision, "reason": reason, "attempts": turn.task(id)?.attempts }),
    )
}

fn owes_checks(turn: &Turn, id: &str) -> Flow<bool> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    Ok(task.evidence.as_ref().is_some_and(|evidence| {
        due_checks(run, task, evidence)
            .iter()
            .any(|check| evidence.checks.iter().all(|ran| ran.name != check.name))
    }))
}

fn judge(turn: &mut Turn, id: &str, examined: Option<String>) -> Flow<(&'static str, String)> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    if let Some(wait) = run.wait_on(Some(id)) {
        return Ok(("escalate", wait.why.clone()));
    }
    match (task.status, task.stage, task.failures.last()) {
        (Status::Failed | Status::Skipped, ..) => {
            Ok(("escalate", task.reason.clone().unwrap_or_default()))
        }
        (_, Stage::Code, None) => refuse(format!(
            "No coder has finished {id}, so there is nothing to judge."
        )),
        (_, Stage::Code, Some(failure)) if task.was_escalated() => Ok((
            "escalate",
            format!(
                "The task has moved to the smart tier. {}",
                failure.explanation()
            ),
        )),
        (_, Stage::Code, Some(failure)) => Ok(("retry", failure.explanation())),
        _ if run.is_proven(task) => {
            let reason = grounds(run, task);
            if task.stage != Stage::Complete {
                turn.emit(Event::GatePassed(id.into()));
            }
            Ok(("pass", reason))
        }
        _ => match examined {
            Some(remark) => Ok((
                "retry",
                format!("{remark} No earlier verdict covers this change, so it needs a review."),
            )),
            None => refuse(format!(
                "The change of {id} has no deciding verdict from an adversary."
            )),
        },
    }
}

fn grounds(run: &Run, task: &Task) -> String {
    let checks = task
        .evidence
        .as_ref()
        .map(Evidence::checks_summary)
        .unwrap_or_default();
    let review = match task
        .verdicts_on_change()
        .filter(|verdict| verdict.passed)
        .count()
    {
        _ if run
            .waivers_of(task)
            .any(|waiver| waiver.fault == Fault::Review) =>
        {
            "waived"
        }
        0 => "not needed at this risk",
        _ => "passed",
    };
    let waivers: String = run
        .waivers_of(task)
        .map(|waiver| format!(" Waived by the person: {}.", waiver.line_of_text()))
        .collect();
    format!("Checks: {checks}. Review: {review}.{waivers}")
}
