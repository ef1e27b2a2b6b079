//! A run as others see it: JSON for models, people and scripts, and the seat for the hook.

use serde_json::{Value, json};
use workflow::*;

pub fn seat(run: &Run, session: &str) -> Option<Seat> {
    let dispatch = run.dispatch_of(session)?;
    let task = dispatch.task.as_deref().and_then(|id| run.task(id));
    let wait = run.wait_on(None).or(run.wait_on(dispatch.task.as_deref()));
    Some(Seat {
        run: run.id.clone(),
        role: dispatch.role,
        task: dispatch.task.clone(),
        scope: task.map(|task| run.scope(task)).unwrap_or_default(),
        scratch: dispatch.task.as_deref().map(|id| run.scratch(id)),
        halt: run
            .waits
            .iter()
            .find(|wait| wait.kind == WaitKind::Budget)
            .map(|wait| wait.why.clone()),
        deadline: dispatch.deadline,
        place: task.and_then(|task| task.place.clone()),
        guards: run.config.guards.clone(),
        rules: run.config.components(Purpose::Rule).cloned().collect(),
        hold: wait.map(|wait| format!("This waits for the person. {}", wait.why)),
    })
}

/// The plan, with the tasks that wait for approval shown as pending.
fn tasks(run: &Run, show: impl Fn(&Task) -> Value) -> Vec<Value> {
    let proposed = run
        .proposal
        .iter()
        .filter(|spec| run.task(&spec.id).is_none());
    run.tasks
        .iter()
        .map(&show)
        .chain(proposed.map(|spec| show(&Task::new(spec.clone(), 0))))
        .collect()
}

pub fn brief(run: &Run) -> Value {
    let task = |task: &Task| json!({ "id": task.spec.id, "status": task.status, "tier": task.spec.tier, "attempts": task.attempts });
    json!({
        "id": run.id,
        "phase": run.phase,
        "goal": run.goal,
        "notes": Some(&run.notes).filter(|notes| !notes.is_empty()),
        "reason": run.reason,
        "tasks": tasks(run, task),
        "waiting": run.waits.first().map(|wait| &wait.why),
    })
}

pub fn full(run: &Run) -> Value {
    let wait = |wait: &Wait| json!({ "kind": wait.kind, "task": wait.task, "why": wait.why, "detail": wait.detail(run), "commands": wait.commands() });
    let waiver = |it: &Waiver| json!({ "what": it.what(), "task": it.task, "reason": it.reason });
    let highest = run.tasks.iter().filter_map(|task| task.evidence.as_ref());
    let assessment = highest.fold(run.assessment.clone(), |highest, evidence| {
        highest.raised(&evidence.assessment)
    });
    json!({
        "id": run.id,
        "phase": run.phase,
        "started_at": run.started_at,
        "goal": run.goal,
        "notes": run.notes,
        "reason": run.reason,
        "paused": run.paused,
        "score": assessment.score,
        "signals": assessment.signals,
        "spend": run.spend,
        "isolation": if run.is_isolated() { "worktree" } else { "none" },
        "combined_checks": run.tip_checks.as_deref().map(checks_summary),
        "unlanded": run.unlanded(),
        "tasks": tasks(run, |it| task(run, it)),
        "proposal": run.proposal,
        "contracts": run.charter.contracts,
        "waiting": run.waits.iter().map(wait).collect::<Vec<_>>(),
        "waivers": run.waivers.iter().map(waiver).collect::<Vec<_>>(),
        "edited_by_the_person": run.theirs,
    })
}

fn task(run: &Run, task: &Task) -> Value {
    let is_left =
        task.status != Status::Running && task.has_unreviewed_edits() && task.is_agents_work();
    let evidence = task.evidence.iter();
    let file = |file: &FileChange| json!({ "path": file.path, "added": file.added, "removed": file.removed });
    let check = |check: &CheckResult| json!({ "name": check.name, "status": check.status });
    let verdict = |it: &Verdict| json!({ "passed": it.passed, "summary": it.summary, "findings": it.findings, "role": it.specialist });
    let failure = |it: &Failure| json!({ "fault": it.fault, "summary": it.summary, "output": it.output, "findings": it.findings, "report": it.report });
    json!({
        "id": task.spec.id,
        "status": task.status,
        "tier": task.spec.tier,
        "stage": (task.status == Status::Running).then_some(task.stage),
        "desc": task.spec.desc,
        "former_descs": task.former,
        "files": task.spec.files,
        "deps": task.spec.deps,
        "role": task.spec.role,
        "domain": task.spec.domain,
        "report_fields": task.fields,
        "attempts": task.attempts,
        "reason": task.reason,
        "changed": evidence.clone().flat_map(|evidence| &evidence.files).map(file).collect::<Vec<_>>(),
        "checks": evidence.flat_map(|evidence| &evidence.checks).map(check).collect::<Vec<_>>(),
        "verdicts": task.verdicts_on_change().map(verdict).collect::<Vec<_>>(),
        "failures": task.failures.iter().map(failure).collect::<Vec<_>>(),
        "spend": task.spend,
        "unreviewed": is_left && !run.is_isolated(),
        "set_aside": is_left && run.is_isolated(),
    })
}
