//! Giving a task its worktree: the tip, with the task's earlier edits merged in.

use workflow::calls::{Draft, Flow, Trees};
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Checkout, Effect, Job, JobResult, Preparation, Purpose};

use crate::worktrees::integration;

pub fn place(draft: &mut Draft, git: &dyn Trees, task: TaskId) -> Flow<()> {
    draft.require_steady_head(git)?;
    let own = draft.run.known_task(&task)?.worktree_id().cloned();
    let worktree = own.unwrap_or_else(|| draft.run.free_worktree());
    let preparation = Preparation {
        worktree: worktree.clone(),
        commit: integration::of(&draft.run)?.tip.id.clone(),
        settings: draft.run.config.worktree.clone(),
        afresh: false,
    };
    let id = task.clone();
    draft.emit(Event::Placed { task, worktree });
    draft.request(Some(&id), Effect::Prepare(preparation), Purpose::Fill);
    Ok(())
}

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<()> {
    let result = draft.close(job)?;
    let run = &draft.run;
    let Some(task) = job.task.as_ref().and_then(|id| run.task(id)) else {
        return Ok(());
    };

    let (base, seen) = match (&job.effect, result, &task.baseline) {
        (Effect::Checkout(done), ..) => (done.before.clone(), done.after.clone()),
        (_, Some(JobResult::Prepared(tree)), None) => (tree.clone(), tree),
        (_, Some(JobResult::Prepared(before)), Some(baseline)) => {
            let edits = run.change_in(git, task, &baseline.seen)?;
            let after = integration::merged_onto(git, task, &edits, &before)?.tree;
            let checkout = Checkout::new(task.worktree_id(), before, after);
            draft.request(job.task.as_ref(), Effect::Checkout(checkout), Purpose::Fill);
            return Ok(());
        }
        _ => return Ok(()),
    };
    git.keep(&run.id, &base)?;
    git.keep(&run.id, &seen)?;
    let task = task.id().clone();
    draft.emit(Event::Filled { task, base, seen });
    Ok(())
}
