//! Checking the finished tasks together.

use std::collections::BTreeSet;

use workflow::calls::{Draft, Flow, Trees};
use workflow::config::{Check, Tier, When};
use workflow::events::Event;
use workflow::ids::{TaskId, TreeId};
use workflow::model::{
    Blame, CheckJob, CheckResult, Checked, Commit, Effect, Integration, Job, JobResult,
    Preparation, Probe, Proposal, Purpose, Run, Site, Task, TaskSpec,
};
use workflow::rules::checks::{self, Progress};
use workflow::text::fenced;

use crate::limits;
use crate::worktrees::integration;

pub fn check(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let tip = integration::of(&draft.run)?.tip.clone();
    if !request_checks(draft, git, &tip, Purpose::CheckTip(Probe::First))? {
        draft.emit(Event::Combined(Vec::new()));
    }
    Ok(())
}

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<()> {
    let origin = integration::of(&draft.run)?.origin.clone();
    let Some(checked) = follow(draft, git, job, &origin, Purpose::CheckTip)? else {
        return Ok(());
    };
    match (checked.red(), checked.blame) {
        (None, _) => draft.emit(Event::Combined(checked.report.results)),
        (Some(red), Blame::Change) => open_repair(draft, red)?,
        (Some(red), blame) => draft.emit(Event::Waiting(draft.run.red_check(None, red, blame))),
    }
    Ok(())
}

/// Every check that the run's change calls for.
fn due(run: &Run, git: &dyn Trees) -> Flow<Vec<Check>> {
    let Integration { origin, tip, .. } = integration::of(run)?;
    let (files, moments) = (git.changes(origin, &tip.tree)?, [When::Task, When::End]);
    Ok(checks::relevant(&run.config, &files, &moments))
}

/// Begins to check a commit, in a worktree made afresh: a task's checks may have passed thanks to
/// an ignored file that will not land. False where no check is due.
pub fn request_checks(
    draft: &mut Draft,
    git: &dyn Trees,
    commit: &Commit,
    purpose: Purpose,
) -> Flow<bool> {
    let run = &draft.run;
    if due(run, git)?.is_empty() {
        return Ok(false);
    }
    let preparation = Preparation {
        worktree: run.free_worktree(),
        commit: commit.id.clone(),
        settings: run.config.worktree.clone(),
        afresh: true,
    };
    draft.request(None, Effect::Prepare(preparation), purpose);
    Ok(true)
}

/// Goes on from one of the jobs that `request_checks` leads to. None until the last has run.
pub fn follow(
    draft: &mut Draft,
    git: &dyn Trees,
    job: &Job,
    base: &TreeId,
    purpose: fn(Probe) -> Purpose,
) -> Flow<Option<Box<Checked>>> {
    let result = draft.close(job)?;
    let run = &draft.run;
    let progress = match (&job.effect, result, &job.purpose) {
        (Effect::Prepare(prepared), Some(JobResult::Prepared(tree)), _) => {
            let job = CheckJob {
                task: None,
                site: Site::Worktree(prepared.worktree.clone()),
                tree,
                checks: due(run, git)?,
                tolerated: run.waivers_of_tip().map(|it| it.subject.clone()).collect(),
                known: Vec::new(),
            };
            Progress::Run(job, Probe::First)
        }
        (_, _, Purpose::CheckTip(probe) | Purpose::CheckLanding(probe)) => {
            // A check that a task had to turn green is not excused by having been red.
            let base_for = |red: &CheckResult| {
                Ok((!run.tasks.iter().any(|it| it.must_fix(&red.name))).then(|| base.clone()))
            };
            checks::follow(probe.clone(), job, base_for)?
        }
        _ => return Ok(None),
    };
    match progress {
        Progress::Run(job, probe) => draft.request_checks(None, job, purpose(probe)),
        Progress::Done(checked) => return Ok(Some(checked)),
    }
    Ok(None)
}

/// The repair may write what the plan could, so it needs no approval of its own.
fn open_repair(draft: &mut Draft, red: &CheckResult) -> Flow<()> {
    limits::count_replan(draft, true)?;
    let run = &draft.run;
    let files = BTreeSet::from_iter(run.planned_files());
    let mut ids = (1..=run.tasks.len()).map(|number| TaskId(format!("repair{number}")));
    let free = ids.find(|id| run.task(id).is_none());
    let id = free.unwrap_or("repair".into());
    let (headline, output) = (red.headline(), fenced(&red.output));
    let desc = format!(
        "Repair the combined work of the other tasks.\nEach passed alone. Together: {headline} Keep what each was for.\n{output}"
    );
    let mut repair = TaskSpec::new(id, desc, Tier::Smart, Vec::from_iter(files));
    repair.deps = run.tasks.iter().map(Task::id).cloned().collect();
    repair.fixes = vec![red.name.clone()];
    draft.emit(Event::Proposed(Proposal::of(repair, Some(headline))));
    draft.emit(Event::Planned);
    Ok(())
}
