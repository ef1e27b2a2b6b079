//! The laws that `state` holds every event to, whichever guest wrote it.

use crate::*;

pub fn admit(run: &Run, event: &Event) -> Result<(), String> {
    let running = |id: &str| {
        run.task(id)
            .filter(|task| task.status == Status::Running && !run.has_ended())
    };
    let (is_lawful, law) = match event {
        Event::Started(_) => (false, "a run starts once"),
        Event::TaskStarted(id) => (
            run.phase == Phase::Executing && run.startable().iter().any(|task| task.spec.id == *id),
            "a task starts only in an approved plan, after its dependencies",
        ),
        Event::Dispatched(Dispatch { task: Some(id), .. }) => (
            run.phase == Phase::Executing
                && running(id).is_some()
                && run.wait_on(Some(id)).is_none(),
            "only a running task that waits for nobody is dispatched",
        ),
        Event::Reviewed(Reviewed { task, verdict }) => (
            run.dispatches.iter().any(|dispatch| {
                (dispatch.ticket, dispatch.role) == (verdict.ticket, Role::Adversary)
                    && dispatch.task.as_ref() == Some(task)
                    && dispatch.fingerprint.as_ref() == Some(&verdict.fingerprint)
            }),
            "a verdict comes from the adversary that was shown the change",
        ),
        Event::GatePassed(id) => (
            running(id).is_some_and(|task| run.is_proven(task)),
            "the gate passes only on passing evidence",
        ),
        Event::Completed(id) => (
            running(id).is_some_and(|task| task.stage == Stage::Complete && run.is_proven(task)),
            "a task is completed only through the gate",
        ),
        Event::Landing(Some(_)) => (
            run.is_all_done() && run.tip_checks.is_some() && run.merge_approved,
            "only a combined result that is checked and approved lands",
        ),
        Event::Ended(Ended {
            phase: Phase::Done, ..
        }) if run.phase != Phase::Done => (
            run.is_all_done()
                && (!run.is_isolated() || (run.tip_checks.is_some() && run.merge_approved)),
            "a run is done only when every task is, and their combined result is checked and approved",
        ),
        _ => return Ok(()),
    };
    if is_lawful {
        Ok(())
    } else {
        Err(format!("Pawl refused to store an unlawful step: {law}"))
    }
}
