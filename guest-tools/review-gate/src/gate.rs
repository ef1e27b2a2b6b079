//! Pass, retry or escalate, from the evidence on the change as it is now.

use std::slice::from_ref;

use serde::Serialize;
use serde_json::json;
use workflow::calls::{Answer, Draft, Flow, Trees, refuse};
use workflow::config::{Check, Escalation, Tier};
use workflow::events::Event;
use workflow::ids::{Fingerprint, TaskId};
use workflow::model::{Fault, FileChange, Stage, Wait, WaitKind};
use workflow::text::{count, listing};

use crate::change::case::Case;
use crate::change::look;
use crate::evidence::findings;
use crate::verdict;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Ruling {
    Pass,
    Retry,
    Escalate,
}

/// For a task whose reviewers have decided.
pub fn pass(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<Answer> {
    if verdict::charge_if_failed(draft, id)? {
        return Ok(Answer::Nothing);
    }
    draft.require_steady_head(git)?;
    let Some(has_changed) = look::has_changed(draft, git, id)? else {
        return Ok(Answer::Nothing);
    };
    let case = Case::of(git, &draft.run, id)?;
    let passes = !has_changed && case.run.is_proven(case.task) && is_checked(case)?;
    if passes && let Some(wait) = about_unread(case) {
        draft.emit(Event::Waiting(wait));
        return Ok(Answer::Nothing);
    }
    draft.emit(match passes {
        true => Event::GatePassed(id.clone()),
        false => Event::Voided(id.clone()),
    });
    Ok(match has_changed {
        true => Answer::Text(look::no_longer_passed(id)),
        false => Answer::Nothing,
    })
}

/// What the person's rules kept from the reviewer, only they can review.
fn about_unread(Case { git, run, task }: Case) -> Option<Wait> {
    let evidence = task.evidence.as_ref()?;
    let written = evidence
        .files
        .iter()
        .filter(|it| !run.config.is_derived(&it.path));
    let kept = git.kept_from_reviewer(&Vec::from_iter(written.map(|it| it.path.clone())));
    let subject =
        |file: &FileChange| format!("{} #{:.6}", file.path, &*Fingerprint::of(from_ref(file)));
    let unread = evidence.files.iter().filter(|it| kept.contains(&it.path));
    let mut subjects = Vec::from_iter(unread.map(subject));
    subjects.retain(|it| !run.is_waived(Fault::Unread, it, task));
    subjects.first()?;
    let (id, files) = (task.id(), listing(&kept));
    let why = format!(
        "Task {id} changes {files}, which your read rules keep from its reviewer. `pawl diff {id}` shows the change."
    );
    Some(Wait {
        doubt: Some(
            task.failure(Fault::Unread, evidence, why.clone(), subjects)
                .into(),
        ),
        ..Wait::new(WaitKind::Unread, Some(id), why)
    })
}

/// Whether every check that is due has run, and for the run's last word on the very tree that it
/// leaves.
fn is_checked(case: Case) -> Flow<bool> {
    let Case { run, task, .. } = case;
    let Some(evidence) = &task.evidence else {
        return Ok(false);
    };
    let due = findings::due_checks(case, evidence)?;
    let is_outdated = task.require_baseline()?.seen != evidence.tree
        && !due.is_empty()
        && findings::is_last_word(case, evidence)
        && !run.is_waived(Fault::Unsettled, "", task);
    let has_run = |check: &Check| task.checks().iter().any(|it| it.name == check.name);
    Ok(!is_outdated && due.iter().all(has_run))
}

/// For a task that has used up the attempts of its tier.
pub fn escalate(draft: &mut Draft, git: &dyn Trees, id: TaskId) -> Flow<()> {
    let task = draft.run.known_task(&id)?;
    let last = task.failures.last().map_or("", |it| &it.summary);
    let attempts = count(task.attempts.failed as usize, "attempt");
    let reason = format!("Task {id} failed {attempts}. The last: {last}");
    match (draft.run.config.limits.escalation, task.spec.tier) {
        (Escalation::Smart, Tier::Cheap) => draft.emit(Event::Retiered {
            task: id,
            tier: Tier::Smart,
            reason,
        }),
        (Escalation::Fail, _) => {
            let looked = look::last(draft, git, Some(&id));
            draft.fail(&id, reason);
            looked?;
        }
        _ => draft.wait(WaitKind::Exhausted, Some(&id), reason),
    }
    Ok(())
}

/// The answer to `pawl_review_gate decide`, once Pawl has done what it can.
pub fn judge(draft: &Draft, id: &TaskId) -> Flow<Answer> {
    let (run, task) = (&draft.run, draft.run.known_task(id)?);
    let waits_for = run.wait_on(Some(id)).map(|wait| wait.why.as_str());
    let stopped = waits_for.or(task.status.reason());
    let (ruling, reason) = match (stopped, task.stage, task.failures.last()) {
        (Some(why), ..) => (Ruling::Escalate, why.into()),
        (_, Stage::Code, None) => {
            refuse!("No coder has finished {id}, so there is nothing to judge.");
        }
        (_, Stage::Code, Some(failure)) if task.was_escalated() => (
            Ruling::Escalate,
            format!("The task has moved to the smart tier. {failure}"),
        ),
        (_, Stage::Code, Some(failure)) => (Ruling::Retry, failure.to_string()),
        _ if task.status.is_done() || (task.is_examined() && run.is_proven(task)) => {
            (Ruling::Pass, run.grounds(task))
        }
        (_, Stage::Review, _) if task.is_rechecked => {
            let unreviewed = "No earlier verdict covers this change, so it needs a review.";
            (Ruling::Retry, run.examined(task) + " " + unreviewed)
        }
        _ => {
            refuse!("The change of {id} has no deciding verdict from an adversary.");
        }
    };
    let attempts = task.attempts.failed;
    let fields = json!({ "decision": ruling, "reason": reason, "attempts": attempts });
    Ok(Answer::Fields(fields))
}
