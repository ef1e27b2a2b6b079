//! Giving a task its worktree, and merging its change onto the run's tip.

use crate::repository::Trees;
use crate::*;

/// How much of the conflicting hunks a coder is shown. All of them are in its files.
const HUNKS_SHOWN: usize = 6000;

pub fn is_ready(git: &dyn Trees, task: &Task) -> bool {
    task.is_placed
        && task
            .place
            .as_deref()
            .is_some_and(|place| git.has_worktree(place))
}

/// The first slot that no task has. A slot's folder is used again, with whatever was built in it.
pub fn free_place(run: &Run) -> String {
    let is_free = |place: &String| {
        run.tasks
            .iter()
            .all(|task| task.place.as_ref() != Some(place))
    };
    (1..=run.tasks.len() + 1)
        .map(|slot| format!("{}/{slot}", run.id))
        .find(is_free)
        .unwrap_or_default()
}

/// Fills a worktree with a commit, and gives its tree as the set-up left it.
pub fn prepare(turn: &Turn, place: &str, commit: &Commit, afresh: bool) -> Flow<String> {
    let settings = turn.run()?.config.worktree.clone();
    match turn.perform(Effect::Prepare(Preparation {
        place: place.into(),
        commit: commit.id.clone(),
        settings,
        afresh,
    }))? {
        Performed::Prepared(tree) => Ok(tree),
        _ => Ok(commit.tree.clone()),
    }
}

/// Makes the task ready to be worked on. In a worktree it starts from the tip, with its earlier edits merged in.
pub fn open(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<()> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let Some(tip) = run.tip.clone() else {
        return if task.needs_base() {
            base::establish(turn, git, id)
        } else {
            Ok(())
        };
    };
    if is_ready(git, task) {
        return Ok(());
    }
    let place = task.place.clone().unwrap_or_else(|| free_place(run));
    if task.place.is_none() || task.is_placed {
        turn.emit(Event::Placed(Placed {
            task: id.into(),
            place: place.clone(),
        }));
    }
    let base = prepare(turn, &place, &tip, false)?;
    let (run, task) = (turn.run()?, turn.task(id)?);
    let mut seen = base.clone();
    if let Some(last) = &task.seen {
        seen = merged_onto(git, task, &change::in_tree(git, run, task, last)?, &base)?.tree;
        turn.perform(Effect::Checkout(Checkout {
            place: Some(place),
            before: base.clone(),
            after: seen.clone(),
        }))?;
    }
    git.keep(&run.id, &base)?;
    git.keep(&run.id, &seen)?;
    let restored: Vec<String> = task.strays.iter().map(|stray| stray.path.clone()).collect();
    turn.emit(Event::Based(Based {
        task: id.into(),
        base,
        seen: seen.clone(),
        carried: vec![],
        absorbs: vec![],
    }));
    if !restored.is_empty() {
        turn.emit(Event::Observed(Observed {
            task: id.into(),
            tree: seen,
            restored,
            ..Observed::default()
        }));
    }
    Ok(())
}

/// Only the task's own files go along: not what its checks left, and not its strays.
pub fn merged_onto(git: &dyn Trees, task: &Task, files: &[FileChange], onto: &str) -> Flow<Merged> {
    let base = task.base.as_deref().unwrap_or(onto);
    let own = git.graft(
        base,
        &files
            .iter()
            .map(FileChange::entry_after)
            .collect::<Vec<_>>(),
    )?;
    Ok(git.merge(base, onto, &own)?)
}

/// The conflicting parts of a merge, as a patch against our side.
pub fn hunks(git: &dyn Trees, ours: &str, merged: &Merged) -> Flow<String> {
    Ok(text::clip(
        &git.patch(ours, &merged.tree, &merged.conflicts)?,
        HUNKS_SHOWN,
    ))
}
