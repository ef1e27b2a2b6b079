//! What Pawl does when a subagent returns, or one of a coder's commands ends.

use workflow::change::Author;
use workflow::repository::Trees;
use workflow::*;

use crate::examine::{examine, job_under_way};

const REPORT_LIMIT: usize = 4000;

/// The reply is added to the dispatch's result.
pub fn dispatch(turn: &mut Turn, git: &dyn Trees, returned: &DispatchReturn) -> Flow<Reply> {
    if let Some(id) = job_under_way(turn).map(|job| job.task.clone()) {
        return after_coder(turn, git, &id);
    }
    let open = turn.own_run().and_then(|run| {
        run.dispatches
            .iter()
            .find(|dispatch| dispatch.call == returned.call)
    });
    let Some(Dispatch {
        ticket,
        role,
        task,
        at,
        ..
    }) = open.cloned()
    else {
        return if returned.error.is_some() {
            Ok(Reply::nothing())
        } else {
            turn.remark("That dispatch was already closed.")
        };
    };
    let report = text::clip(&returned.report, REPORT_LIMIT);
    let millis = turn.scene.now.saturating_sub(at).try_into().unwrap_or(0);
    let Some(id) = task else {
        // A planner that failed is not waited for: the plan needs the person's approval in any case.
        turn.emit(Event::Returned(Returned {
            ticket,
            report,
            mishap: returned.error.clone(),
            fields: Vec::new(),
            millis,
        }));
        turn.emit(Event::Advised);
        return turn.remark(
            "The planner's reply is advice. Nothing starts until you pass the tasks to pawl_dag.",
        );
    };

    let verdict = turn
        .task(&id)?
        .verdicts
        .iter()
        .find(|verdict| verdict.ticket == ticket)
        .cloned();
    let is_blocked = turn.run()?.is_cut_short(&id);
    let mishap = match (role, &verdict) {
        (Role::Adversary, None) => returned
            .error
            .clone()
            .or(Some("The adversary gave no verdict.".into())),
        (Role::Coder, _) if !is_blocked => returned.error.clone(),
        _ => None,
    };
    // OpenCode wraps a subagent's last words in tags.
    let words = returned
        .report
        .lines()
        .filter(|line| !line.starts_with("</task") && !line.starts_with("</subagent"));
    let fields = reports::fields(
        &words.collect::<Vec<_>>().join("\n"),
        &turn.run()?.report_fields(turn.task(&id)?, role, None),
    );
    turn.emit(Event::Returned(Returned {
        ticket,
        report,
        mishap: mishap.clone(),
        fields,
        millis,
    }));
    match (mishap, verdict) {
        (Some(mishap), _) => after_mishap(turn, &id, &text::first_line(&mishap, 300)),
        (None, Some(_)) if matches!(turn.run()?.judgement(turn.task(&id)?), Judgement::Open(_)) => {
            // Its report would tell the orchestrator, and so the next reviewer, which way it went.
            let reply = turn.remark(&format!(
                "A verdict on {id} is recorded, and the panel has not yet decided."
            ))?;
            Ok(Reply {
                replaces: true,
                ..reply
            })
        }
        (None, Some(_)) => {
            let outcome = if turn.run()?.judgement(turn.task(&id)?) == Judgement::Passed {
                "passed"
            } else {
                "failed"
            };
            turn.remark(&format!("The review of {id} is recorded: {outcome}."))
        }
        (None, None) => after_coder(turn, git, &id),
    }
}

fn after_coder(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<Reply> {
    let run = turn.run()?;
    let remark = match run
        .wait_on(Some(id))
        .or(run.waits.iter().find(|wait| wait.kind == WaitKind::Budget))
    {
        Some(wait) => wait.why.clone(),
        None if turn.task(id)?.stage == Stage::Check => examine(turn, git, id)?,
        None => format!("Task {id} has moved on meanwhile."),
    };
    turn.remark(&remark)
}

fn after_mishap(turn: &mut Turn, id: &str, mishap: &str) -> Flow<Reply> {
    let mishaps = turn.task(id)?.mishaps;
    if mishaps > attempts::MISHAP_RETRIES && turn.run()?.wait_on(Some(id)).is_none() {
        let why = format!(
            "{mishaps} dispatches in a row for task {id} ended without an outcome. The last: {mishap}"
        );
        turn.emit(Event::Waiting(Wait::new(WaitKind::Mishaps, Some(id), why)));
    }
    turn.remark(&format!(
        "The dispatch for {id} ended without an outcome, which costs no attempt. {mishap}"
    ))
}

/// The reply is added to the command's output, and is empty unless the command strayed.
pub fn command(turn: &mut Turn, git: &dyn Trees, since: u64) -> Flow<Reply> {
    let dispatch = turn
        .own_run()
        .and_then(|run| run.dispatch_of(&turn.scene.caller.session));
    let Some(id) = dispatch.and_then(|dispatch| dispatch.task.clone()) else {
        return Ok(Reply::nothing());
    };
    let known = turn.task(&id)?.strays.clone();
    change::require_steady_head(turn, git)?;
    if turn.run()?.wait_on(None).is_none() {
        change::observe(turn, git, &id, Author::Command(since))?;
    }
    let fresh = turn
        .task(&id)?
        .strays
        .iter()
        .filter(|stray| !known.contains(stray));
    match fresh
        .take(20)
        .map(|stray| format!("\n- {}", stray.way_back().line_of_text()))
        .collect::<String>()
    {
        ways if ways.is_empty() => Ok(Reply::nothing()),
        ways => turn.remark(&format!(
            "That changed files outside your task, which fails the gate. {}{ways}",
            change::STRAY_CAUTION
        )),
    }
}
