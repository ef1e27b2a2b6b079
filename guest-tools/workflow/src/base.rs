//! Where a task's change is measured from, and what it takes over from tasks that never passed.

use crate::repository::Trees;
use crate::*;

/// Every task, here or in another run, whose unreviewed edits nobody is working on.
pub fn abandoned(turn: &Turn) -> Vec<(&Run, &Task)> {
    let own = turn.scene.run.as_ref().map(|run| &run.id);
    let is_left = |run: &Run, task: &Task| {
        let is_tended = task.status == Status::Running
            && (Some(&run.id) == own || turn.scene.held.contains(&run.owner.lease));
        !run.is_isolated() && task.has_unreviewed_edits() && !is_tended
    };
    let mut runs: Vec<&Run> = turn.scene.others.iter().chain(&turn.scene.run).collect();
    runs.sort_by_key(|run| run.started_at);
    runs.into_iter()
        .flat_map(|run| run.tasks.iter().map(move |task| (run, task)))
        .filter(|&(r, t)| is_left(r, t))
        .collect()
}

/// Sets the task's base: the tree as it is, less any unreviewed edits, which so become part of its change.
pub fn establish(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<()> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let seen = git.snapshot()?;
    let mut entries: Vec<Entry> = Vec::new();
    let mut absorbs = Vec::new();
    let mut inherited = Inherited {
        task: id.into(),
        tier: task.spec.tier,
        attempts: task.attempts,
        strikes: task.strikes,
        failures: vec![],
    };
    for (other, left) in abandoned(turn) {
        let files = leftovers(git, other, left, &seen)?;
        // A run that is started over without a word from the person is the same try at the same request.
        let is_restart = other.id != run.id && other.turn() == run.turn();
        if is_restart && left.attempts > inherited.attempts {
            (inherited.tier, inherited.attempts, inherited.strikes) =
                (left.spec.tier, left.attempts, left.strikes);
        }
        if is_restart || !files.is_empty() {
            inherited.failures.extend(
                left.failures
                    .iter()
                    .filter(|it| !task.failures.contains(it))
                    .cloned(),
            );
        }
        for file in files {
            if entries.iter().all(|entry| entry.path != file.path) {
                entries.push(file.entry_before());
            }
        }
        absorbs.push(TaskRef {
            run: other.id.clone(),
            task: left.spec.id.clone(),
        });
    }

    let adopted = if task.spec.adopt {
        uncommitted_in(git, &task.spec.files, &seen)?
    } else {
        Vec::new()
    };
    let base = git.graft(&seen, &[entries.as_slice(), &adopted].concat())?;
    git.keep(&run.id, &base)?;
    git.keep(&run.id, &seen)?;
    // No task may own Pawl's files, so an edit to one stays a stray until it is put back.
    let (strays, carried): (Vec<Entry>, Vec<Entry>) = entries
        .into_iter()
        .partition(|entry| paths::is_protected(&entry.path));
    let carried = carried.into_iter().map(|entry| entry.path).collect();
    turn.emit(Event::Based(Based {
        task: id.into(),
        base,
        seen: seen.clone(),
        carried,
        absorbs,
    }));
    if !strays.is_empty() {
        turn.emit(Event::Observed(Observed {
            task: id.into(),
            tree: seen,
            strays,
            ..Observed::default()
        }));
    }
    if !inherited.failures.is_empty() {
        turn.emit(Event::Inherited(inherited));
        attempts::escalate_if_exhausted(turn, git, id)?;
    }
    Ok(())
}

/// What the last commit holds of each file in `scope` that differs from it.
pub fn uncommitted_in(git: &dyn Trees, scope: &[String], tree: &str) -> Flow<Vec<Entry>> {
    let files = git.changes(&git.tree_of(&git.current_head()?)?, tree)?;
    let is_meant = |file: &&FileChange| {
        paths::any_matches(scope, &file.path) || kinds::is_implied_lock(scope, &file.path)
    };
    Ok(files
        .iter()
        .filter(is_meant)
        .map(FileChange::entry_before)
        .collect())
}

/// Follows the person to another commit: what that brought into the tree is no part of any task's change.
pub fn follow_head(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let (run, head) = (turn.run()?, git.current_head()?);
    let Some(old) = &run.head else { return Ok(()) };
    let brought: Vec<Entry> = git
        .changes(&git.tree_of(old)?, &git.tree_of(&head)?)?
        .iter()
        .map(FileChange::entry_after)
        .collect();
    let mut events = vec![Event::Anchored(head)];
    for task in run
        .with_status(Status::Running)
        .filter(|_| !run.is_isolated())
    {
        let Some(base) = &task.base else { continue };
        // Work that the person committed mid-run is still the task's, and still to be judged.
        let own = change::in_tree(git, run, task, task.seen.as_ref().unwrap_or(base))?;
        let foreign = brought
            .iter()
            .filter(|entry| own.iter().all(|file| file.entry_after() != **entry));
        let base = git.graft(base, &foreign.cloned().collect::<Vec<_>>())?;
        git.keep(&run.id, &base)?;
        // Whatever else has changed since is still to be looked at.
        let (task, seen) = (
            task.spec.id.clone(),
            git.graft(task.seen.as_ref().unwrap_or(&base), &brought)?,
        );
        git.keep(&run.id, &seen)?;
        events.push(Event::Based(Based {
            task,
            base,
            seen,
            carried: vec![],
            absorbs: vec![],
        }));
    }
    events.into_iter().for_each(|event| turn.emit(event));
    Ok(())
}
