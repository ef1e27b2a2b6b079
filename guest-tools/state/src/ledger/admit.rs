//! The laws that every event is held to, whichever component emitted it.

use workflow::events::{Based, Claimed, Event, Inherited, Observed, Returned};
use workflow::model::{
    Choice, Dispatch, Integration, Phase, Role, Run, Stage, Status, Verdict, Via, WaitKind,
};
use workflow::paths;

pub fn admit(run: &Run, event: &Event) -> Result<(), String> {
    let known = |id| run.task(id);
    let running = |id| known(id).filter(|it| it.is_running() && !run.has_ended());
    let is_executing = run.phase() == Phase::Executing;
    let is_cleared = |tip: &Integration| tip.checks.is_some() && tip.is_approved;
    let may_land = run.is_all_done() && run.integration().is_some_and(is_cleared);
    let is_free = |id| is_executing && running(id).is_some() && run.wait_on(Some(id)).is_none();
    let is_open = |ticket| run.dispatch(ticket).is_some();
    let (is_lawful, law) = match event {
        Event::Started(_) => (false, "a run starts once"),
        Event::Triaged { .. } | Event::Preceded(_) => (
            run.phase() == Phase::Triaged,
            "triage comes before the plan",
        ),
        Event::Planned | Event::PlanRejected(_) => (
            run.plan.proposal().is_some()
                && (*event != Event::Planned || run.wait_of(WaitKind::Plan).is_none()),
            "only a proposal that waits for nobody becomes the plan",
        ),
        Event::TaskStarted(id) => (
            is_executing && run.ready().any(|it| it.id() == id),
            "a task starts only in an approved plan, after its dependencies",
        ),
        Event::Dispatched(dispatch) => (
            dispatch.ticket.0 > run.tickets && dispatch.task.as_ref().is_none_or(is_free),
            "only a running task that waits for nobody is dispatched, under a new ticket",
        ),
        Event::Bound { ticket, .. }
        | Event::Returned(Returned { ticket, .. })
        | Event::Dropped(ticket) => (
            is_open(*ticket),
            "only an open dispatch is joined or closed",
        ),
        Event::Claimed(Claimed { task, claims, .. }) => (
            known(task).is_some() && !claims.iter().any(|it| paths::is_protected(&it.file)),
            "no task claims a protected file",
        ),
        Event::Reviewed { task, verdict } => (
            run.dispatches_on(task).any(|it| may_give(it, verdict)),
            "a verdict comes from the adversary that was shown the change",
        ),
        Event::GatePassed(id) => (
            running(id).is_some_and(|it| it.is_examined() && run.is_proven(it)),
            "the gate passes only on passing evidence",
        ),
        Event::Completed(id) => (
            running(id).is_some_and(|it| it.stage == Stage::Complete && run.is_proven(it)),
            "a task is completed only through the gate",
        ),
        Event::Confirmed(id) => (
            known(id).is_some_and(|it| it.status == Status::Completed),
            "only a completed task is confirmed",
        ),
        Event::Reopened(Some(id)) => (
            known(id).is_some_and(|it| run.can_reopen_task(it)),
            "only what Pawl completed by itself is reopened",
        ),
        Event::Reopened(None) => (
            run.can_reopen(),
            "only what Pawl ended by itself is reopened",
        ),
        Event::TaskFailed { task, .. } | Event::TaskSkipped { task, .. } => (
            known(task).is_some_and(|it| it.status.is_unfinished()),
            "only an unfinished task is given up",
        ),
        Event::Examined { task, .. }
        | Event::Charged { task, .. }
        | Event::Conflicted { task, .. }
        | Event::SentBack { task, .. }
        | Event::Placed { task, .. }
        | Event::Filled { task, .. }
        | Event::Based(Based { task, .. }) => {
            (running(task).is_some(), "only a running task is worked on")
        }
        Event::Amended(task)
        | Event::Refreshed(task)
        | Event::Voided(task)
        | Event::Undone(task)
        | Event::Settled(task)
        | Event::WorktreeLost(task)
        | Event::Retiered { task, .. }
        | Event::Inherited(Inherited { task, .. })
        | Event::Observed(Observed { task, .. }) => {
            (known(task).is_some(), "an event names a task of its run")
        }
        Event::Isolated(_) => (run.origin().is_none(), "worktrees begin before any work"),
        Event::Integrated(_) | Event::Landing(None) => {
            (run.in_worktrees(), "only a worktree run has a tip")
        }
        Event::Combined(_) => (
            run.is_due_to_land(),
            "only finished tasks are checked together",
        ),
        Event::Landing(Some(_)) | Event::Landed(_) => (
            may_land,
            "only a combined result that is checked and approved lands",
        ),
        Event::Rebased { .. } => (
            run.landed().is_some() && run.can_reopen(),
            "only a run that has landed whole takes the person's files as its tip",
        ),
        Event::Ended(ending) => (
            ending.phase != Phase::Done
                || run.phase() == Phase::Done
                || may_land
                || (run.is_all_done() && !run.in_worktrees()),
            "a run is done only when every task is, and their combined result is checked and approved",
        ),
        Event::Waiting(wait) => (
            !run.has_ended() || wait.kind == WaitKind::Plan,
            "a run that has ended waits only for a new plan",
        ),
        Event::Released(key) | Event::Unanswered(key) | Event::Declined { key, .. } => (
            run.waits.iter().any(|it| it.key() == *key),
            "only what waits is answered",
        ),
        Event::Decided(decided) => (
            matches!(decided.via, Via::Prompt | Via::Cli)
                || (decided.choice == Choice::Approve
                    && decided.about.is_some_and(WaitKind::takes_automatic_yes)),
            "without a person, only a plan starts or lands, or a check is added",
        ),
        Event::JobRequested(job) => (
            job.result.is_none() && run.jobs.iter().all(|it| it.task != job.task),
            "one job at a time is done for a task, and its result is the host's",
        ),
        // These only put something on record, or are checked by the events that follow from them.
        Event::Advised
        | Event::Rescored(_)
        | Event::Noted { .. }
        | Event::Anchored(_)
        | Event::Proposed(_)
        | Event::Replanned
        | Event::Reminded
        | Event::Adopted(_)
        | Event::Refused(_)
        | Event::Spent { .. }
        | Event::ChecksPassed(_)
        | Event::Waived(_)
        | Event::Reconfigured(_)
        | Event::CapRaised
        | Event::Messaged(_)
        | Event::Paused
        | Event::JobFinished { .. }
        | Event::JobClosed(_) => return Ok(()),
    };
    let broken = || format!("Pawl refused to store an unlawful step: {law}");
    is_lawful.then_some(()).ok_or_else(broken)
}

fn may_give(dispatch: &Dispatch, verdict: &Verdict) -> bool {
    (dispatch.ticket, dispatch.role) == (verdict.ticket, Role::Adversary)
        && dispatch.fingerprint.as_ref() == Some(&verdict.fingerprint)
}
