//! One examination, job by job:
//! the checks, whose fault a red one is, the proof of a fix, and who wrote what meanwhile.

use workflow::calls::{Draft, Flow, Trees};
use workflow::config::When;
use workflow::events::Event;
use workflow::ids::{FilePath, TaskId, TreeId};
use workflow::model::{
    Baseline, Blame, CheckJob, CheckResult, Checked, Evidence, Examination, Failure, Fault,
    FileChange, Job, Probe, Proof, Purpose, Site,
};
use workflow::rules::checks::{self, Progress};

use crate::change::authorship::{self, Author};
use crate::change::case::Case;
use crate::evidence::reproduction::Proving;
use crate::evidence::{findings, reproduction};

pub fn begin(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<()> {
    draft.require_steady_head(git)?;
    let Some(tree) = authorship::observe(draft, git, id, Author::Unknown)? else {
        return Ok(());
    };
    let case @ Case { run, task, .. } = Case::of(git, &draft.run, id)?;
    // What a command wrote may yet become the task's own.
    if !task.growth.undecided.is_empty() {
        return Ok(());
    }
    let (evidence, obstacle) = findings::gather(case, &tree)?;
    if obstacle.is_some() {
        record(draft, id, evidence, obstacle);
        return Ok(());
    }
    let checks = findings::due_checks(run, task, &evidence);
    let names = checks.iter().map(|it| it.name.clone());
    let worktree = task.worktree_id().cloned();
    let job = CheckJob {
        task: Some(id.clone()),
        site: worktree.map_or(Site::Project, Site::Worktree),
        tree,
        tolerated: names.filter(|it| run.tolerates(it, task)).collect(),
        checks,
        known: Vec::new(),
    };
    request(draft, id, job, Examination::Change { is_repeat: false })
}

fn request(draft: &mut Draft, id: &TaskId, job: CheckJob, step: Examination) -> Flow<()> {
    draft.request_checks(Some(id), job, Purpose::Examine(step, Probe::First));
    Ok(())
}

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<()> {
    draft.close(job)?;
    let (Some(id), Purpose::Examine(step, probe)) = (&job.task, job.purpose.clone()) else {
        return Ok(());
    };
    let case @ Case { task, .. } = Case::of(git, &draft.run, id)?;
    let (mut ran, report) = job.checks()?;
    let is_first = step == Examination::Change { is_repeat: false } && probe == Probe::First;
    if is_first && rewrote_change(case, &ran.tree, &report.after)? {
        ran.tree = report.after;
        return request(draft, id, ran, Examination::Change { is_repeat: true });
    }
    let base_for = |red: &CheckResult| match step {
        Examination::Change { .. } if task.must_fix(&red.name) => Ok(None),
        Examination::Change { .. } => without_the_change(case, red).map(Some),
        _ => Ok(Some(task.require_baseline()?.base.clone())),
    };
    let (own, proof) = match step.clone() {
        Examination::Authorship(own, proof) => {
            // The person saved those that the same checks leave alone on a copy.
            let rewritten = git.changes(&ran.tree, &report.after)?;
            let mut theirs = authorship::doubtful_after_checks(case, &own.last)?;
            theirs.retain(|path| rewritten.iter().all(|it| it.path != *path));
            return conclude(draft, git, id, *own, proof, &theirs);
        }
        Examination::WithFix(own, red) => {
            let proof = reproduction::with_fix(case, &own, &red, &report)?;
            (own, proof)
        }
        Examination::Change { .. } | Examination::WithoutFix(_) => {
            let checked = match checks::follow(probe, job, base_for)? {
                Progress::Run(job, probe) => {
                    draft.request_checks(Some(id), job, Purpose::Examine(step, probe));
                    return Ok(());
                }
                Progress::Done(checked) => checked,
            };
            let proving = match step {
                Examination::WithoutFix(own) => reproduction::without_fix(case, own, &checked)?,
                _ => reproduction::begin(case, checked)?,
            };
            match proving {
                Proving::Run(job, step) => return request(draft, id, job, step),
                Proving::Done(own, proof) => (own, proof),
            }
        }
    };
    if authorship::doubtful_after_checks(case, &own.last)?.is_empty() {
        return conclude(draft, git, id, *own, proof, &[]);
    }
    let mut on_copy = own.job.clone();
    (on_copy.site, on_copy.tree) = (Site::Copy, task.require_baseline()?.seen.clone());
    request(draft, id, on_copy, Examination::Authorship(own, proof))
}

fn rewrote_change(case: Case, before: &TreeId, after: &TreeId) -> Flow<bool> {
    if before == after {
        return Ok(false);
    }
    let own = [case.change_in(before)?, case.change_in(after)?].concat();
    let is_own = |file: &FileChange| file.before.is_some() && file.is_among(&own);
    Ok(case.git.changes(before, after)?.iter().any(is_own))
}

/// The tree as it is, the person's edits included, less what this check answers for.
/// One that is kept for the end answers for the whole run.
fn without_the_change(Case { git, run, task }: Case, red: &CheckResult) -> Flow<TreeId> {
    let Baseline { base, seen, .. } = task.require_baseline()?;
    let mut for_end = run.config.checks.iter().filter(|it| it.when == When::End);
    let is_for_end = for_end.any(|check| check.name == red.name);
    let base = run.origin().filter(|_| is_for_end).unwrap_or(base);
    let own = run.change_in(git, task, seen)?;
    let mut theirs = git.changes(base, seen)?;
    theirs.retain(|file| run.tree.persons_edits.contains(&file.path) && !file.is_among(&own));
    Ok(git.with(base, &theirs)?)
}

/// `theirs` are the files that the person saved while the checks ran.
fn conclude(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    checked: Checked,
    proof: Proof,
    theirs: &[FilePath],
) -> Flow<()> {
    authorship::attribute(draft, git, id, &checked.last, Author::Checks(theirs))?;
    let case @ Case { run, task, .. } = Case::of(git, &draft.run, id)?;
    let (mut evidence, mut failure) = findings::gather(case, &checked.last)?;
    evidence.checks = checked.report.results.clone();
    match proof {
        Proof::NotDue => {}
        Proof::Shown(remark) => evidence.remarks.insert(0, remark),
        Proof::Missing(why) => {
            let unproven = task.failure(Fault::Unproven, &evidence, why, vec![id.to_string()]);
            failure.get_or_insert(unproven);
        }
    }
    let mut wait = None;
    match (checked.red(), &failure, checked.blame) {
        (Some(red), None, Blame::Change) => {
            let subjects = vec![red.name.clone()];
            let plain = task.failure(Fault::Checks, &evidence, red.headline(), subjects);
            failure.insert(plain).output = red.output.clone();
        }
        (Some(red), None, blame) => wait = Some(run.red_check(Some(id), red, blame)),
        _ => {}
    }
    let keys = checks::green_keys(&checked);
    if !keys.is_empty() {
        draft.emit(Event::ChecksPassed(keys));
    }
    record(draft, id, evidence, failure);
    if let Some(wait) = wait {
        draft.emit_all(vec![Event::Voided(id.clone()), Event::Waiting(wait)]);
    }
    Ok(())
}

fn record(draft: &mut Draft, id: &TaskId, evidence: Evidence, failure: Option<Failure>) {
    let task = id.clone();
    draft.emit(Event::Examined { task, evidence });
    if let Some(failure) = failure {
        draft.charge(id, failure);
    }
}
