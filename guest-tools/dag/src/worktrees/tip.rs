//! Checking the finished tasks together.

use std::collections::BTreeSet;

use workflow::calls::{Draft, Flow, Trees};
use workflow::config::{Check, Tier, When};
use workflow::events::Event;
use workflow::ids::{TaskId, TreeId};
use workflow::model::{
    Blame, CheckResult, Commit, Effect, Fault, Integration, Job, JobResult, Performed, Preparation,
    Proposal, Purpose, Run, Task, TaskSpec,
};
use workflow::rules::bench::{Bench, Benched, Break};
use workflow::rules::checks::{self, Checked};
use workflow::rules::recorded;
use workflow::text::{distinct, fenced, listing};

use crate::limits;
use crate::worktrees::integration;

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job, earlier: &[Performed]) -> Flow<()> {
    let performed = draft.close_after(job, earlier)?;
    check(draft, git, performed)
}

pub fn check(draft: &mut Draft, git: &dyn Trees, performed: Vec<Performed>) -> Flow<()> {
    let run = draft.run.clone();
    let Integration { origin, tip, .. } = integration::of(&run)?;
    let mut bench = Bench::new(git, &run, &tip.tree, &performed);
    bench.keeps_outputs = run.waivers.iter().all(|it| it.fault != Fault::Unsettled);
    match run_checks(&mut bench, tip, origin) {
        Ok(Checked {
            results, red: None, ..
        }) => draft.emit(Event::Combined(results)),
        Ok(Checked {
            red: Some((red, blame)),
            ..
        }) => match blame {
            Blame::Change => open_repair(draft, &red)?,
            _ => draft.emit(Event::Waiting(run.red_check(None, &red, blame))),
        },
        Err(Break::Needs(effect)) => draft.request(None, *effect, Purpose::CheckTip(performed)),
        Err(Break::Moved) => open_outputs(draft, &bench)?,
        Err(Break::Stopped(stop)) => return Err(stop),
    }
    Ok(())
}

/// Checks a commit in a worktree made afresh: a task's checks may have passed thanks to an ignored
/// file that will not land.
pub fn run_checks(bench: &mut Bench, commit: &Commit, base: &TreeId) -> Benched<Checked> {
    let (git, run) = (bench.git, bench.run);
    let Integration { origin, tip, .. } = integration::of(run)?;
    let files = [
        git.changes(origin, &tip.tree)?,
        recorded::agents_edits(git, origin)?,
    ]
    .concat();
    let due = checks::relevant(&run.config, &files, &[When::Task, When::End]);
    if !due.is_empty() {
        let preparation = Preparation {
            worktree: bench.worktree.insert(run.free_worktree()).clone(),
            commit: commit.id.clone(),
            settings: run.config.worktree.clone(),
            afresh: true,
        };
        if let JobResult::Prepared(tree) = bench.perform(Effect::Prepare(preparation))? {
            bench.tree = tree;
        }
    }
    // A check that a task had to turn green is not excused by having been red.
    let base_for = |check: &Check| {
        Ok((!run.tasks.iter().any(|it| it.must_fix(&check.name))).then(|| base.clone()))
    };
    checks::run(bench, None, &due, &base_for)
}

/// One more task, after all the others.
fn open_task(draft: &mut Draft, mut spec: TaskSpec, reason: String) -> TaskId {
    let run: &Run = &draft.run;
    let name = spec.id.clone();
    let mut ids = (1..=run.tasks.len()).map(|number| TaskId(format!("{name}{number}")));
    spec.id = ids.find(|id| run.task(id).is_none()).unwrap_or(spec.id);
    spec.deps = run.tasks.iter().map(Task::id).cloned().collect();
    let id = spec.id.clone();
    draft.emit_all(vec![
        Event::Proposed(Proposal::of(spec, Some(reason))),
        Event::Planned,
    ]);
    id
}

/// What the checks write on the combined result is a change like any other, which starts at its checks.
fn open_outputs(draft: &mut Draft, bench: &Bench) -> Flow<()> {
    limits::count_replan(draft, true)?;
    let (git, base) = (bench.git, integration::of(bench.run)?.tip.tree.clone());
    let mut written = git.changes(&base, &bench.tree)?;
    written.retain(|file| bench.outputs.contains(&file.path));
    let seen = git.with(&base, &written)?;
    git.keep(&bench.run.id, &seen)?;
    let files = Vec::from_iter(distinct(bench.outputs.iter().map(|it| it.0.clone())));
    let reason = format!("The checks wrote to {}.", listing(&files));
    let desc = "Take in what the project's checks wrote on the combined work of the other tasks.";
    let mut spec = TaskSpec::new("outputs".into(), desc.into(), Tier::Cheap, files);
    spec.adopt = true;
    let task = open_task(draft, spec, reason);
    draft.emit_all(vec![
        Event::TaskStarted(task.clone()),
        Event::Filled { task, base, seen },
    ]);
    Ok(())
}

/// The repair may write what the plan could, so it needs no approval of its own.
fn open_repair(draft: &mut Draft, red: &CheckResult) -> Flow<()> {
    limits::count_replan(draft, true)?;
    let files = BTreeSet::from_iter(draft.run.planned_files());
    let (headline, output) = (red.headline(), fenced(&red.output));
    let desc = format!(
        "Repair the combined work of the other tasks.\nEach passed alone. Together, and without any ignored file that a coder made: {headline} Keep what each was for.\n{output}"
    );
    let mut repair = TaskSpec::new(
        TaskSpec::REPAIR.into(),
        desc,
        Tier::Smart,
        Vec::from_iter(files),
    );
    repair.fixes = vec![red.name.clone()];
    open_task(draft, repair, headline);
    Ok(())
}
