//! What subagents may tell the gate: an adversary its verdict, a coder that it is blocked.

use serde_json::json;
use workflow::repository::Trees;
use workflow::text::clip;
use workflow::turn::required;
use workflow::*;

use crate::Arguments;

const MAX_FINDINGS: usize = 50;

fn own_dispatch(turn: &Turn, role: Role, id: &str) -> Option<Dispatch> {
    let dispatch = turn.own_run()?.dispatch_of(&turn.scene.caller.session)?;
    (turn.scene.caller.role == Some(role)
        && dispatch.role == role
        && dispatch.task.as_deref() == Some(id))
    .then(|| dispatch.clone())
}

pub fn give(turn: &mut Turn, git: &dyn Trees, arguments: Arguments) -> Flow<Reply> {
    let id = arguments.task_id.as_str();
    let Some(Dispatch {
        ticket,
        fingerprint: Some(fingerprint),
        specialist,
        ..
    }) = own_dispatch(turn, Role::Adversary, id)
    else {
        return refuse(format!(
            "Only the adversary that was dispatched for {id} can give its verdict."
        ));
    };
    if turn
        .task(id)?
        .verdicts
        .iter()
        .any(|verdict| verdict.ticket == ticket)
    {
        return refuse("You have given your verdict, and it stands.");
    }
    let passed = required(arguments.passed, "passed", "verdict")?;
    let findings = arguments
        .findings
        .into_iter()
        .filter(|finding| !finding.issue.trim().is_empty());
    let findings: Vec<Finding> = findings
        .map(|finding| Finding {
            issue: clip(&finding.issue, 2000),
            ..finding
        })
        .collect();
    if !passed && findings.is_empty() {
        return refuse(
            "A failing verdict needs \"findings\" as [{file, line, issue}], so that the coder can act on it.",
        );
    }
    if findings.len() > MAX_FINDINGS {
        return refuse(format!(
            "\"findings\" holds at most {MAX_FINDINGS}. Give the ones that matter most."
        ));
    }
    let owed = turn
        .run()?
        .report_fields(turn.task(id)?, Role::Adversary, specialist.as_ref());
    let missing = reports::missing(&reports::fields(&arguments.summary, &owed), &owed);
    if !missing.is_empty() {
        return refuse(format!(
            "Your role's \"summary\" needs these parts, each starting a line: {}.",
            reports::form(&missing)
        ));
    }
    let verdict = Verdict {
        ticket,
        fingerprint,
        passed,
        summary: clip(&arguments.summary, 2000),
        findings,
        specialist,
    };
    turn.emit(Event::Reviewed(Reviewed {
        task: id.into(),
        verdict,
    }));

    let task = turn.task(id)?;
    if let (Stage::Review, Judgement::Failed, Some(evidence)) =
        (task.stage, turn.run()?.judgement(task), &task.evidence)
    {
        let against: Vec<&Verdict> = task
            .verdicts_on_change()
            .filter(|verdict| !verdict.passed)
            .collect();
        let summaries: Vec<&str> = against
            .iter()
            .map(|verdict| verdict.summary.as_str())
            .collect();
        let summary = format!("The review failed. {}", summaries.join(" "))
            .trim_end()
            .to_owned();
        let findings = against
            .iter()
            .flat_map(|verdict| verdict.findings.clone())
            .collect();
        let failure = task.failure(
            Fault::Review,
            evidence,
            summary,
            vec![evidence.fingerprint.clone()],
        );
        attempts::charge(
            turn,
            git,
            id,
            Failure {
                findings,
                ..failure
            },
        )?;
    }
    turn.answer(json!({ "recorded": true }))
}

pub fn blocked(turn: &mut Turn, arguments: &Arguments) -> Flow<Reply> {
    let id = arguments.task_id.as_str();
    if own_dispatch(turn, Role::Coder, id).is_none() {
        return refuse(format!(
            "Only the coder that was dispatched for {id} can say that it is blocked."
        ));
    }
    let reason = required(
        Some(arguments.summary.trim()).filter(|summary| !summary.is_empty()),
        "summary",
        "blocked",
    )?;
    let why = format!("The coder is blocked on task {id}: {}", clip(reason, 2000));
    turn.emit(Event::Waiting(Wait::new(WaitKind::Blocked, Some(id), why)));
    turn.answer(json!({ "recorded": true }))
}
