//! `pawl diff` and `pawl revert`: a task's change, shown or taken out of the tree at the person's word.

use workflow::repository::Trees;
use workflow::*;

/// The change with its strays, and the two trees between which it lies. A running task's is taken `as_it_is`, or as
/// its agents left it.
fn change_of(
    turn: &Turn,
    git: &dyn Trees,
    id: &str,
    as_it_is: bool,
) -> Flow<(String, String, Vec<FileChange>)> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let (Some(base), Some(seen)) = (&task.base, &task.seen) else {
        return refuse(format!(
            "No coder has worked on task {id}, so it has no change."
        ));
    };
    let tree = match (task.status, &task.evidence) {
        (Status::Done, Some(evidence)) => {
            return Ok((base.clone(), evidence.tree.clone(), evidence.files.clone()));
        }
        (Status::Running, _)
            if as_it_is && (!run.is_isolated() || worktrees::is_ready(git, task)) =>
        {
            git.snapshot_of(task.place.as_deref())?
        }
        _ => seen.clone(),
    };
    let mut files = change::in_tree(git, run, task, &tree)?;
    for file in git.changes(base, &tree)? {
        if let Some(stray) = task
            .strays
            .iter()
            .find(|stray| stray.path == file.path)
            .filter(|_| !files.contains(&file))
        {
            files.push(FileChange {
                before: stray.blob.clone(),
                ..file
            });
        }
    }
    Ok((base.clone(), tree, files))
}

pub fn diff(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<Reply> {
    let (base, tree, files) = change_of(turn, git, id, true)?;
    Ok(Reply::say(git.patch(
        &base,
        &tree,
        &files.into_iter().map(|file| file.path).collect::<Vec<_>>(),
    )?))
}

pub fn revert(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<Reply> {
    let checkout = match turn.scene.performed.first() {
        Some((Effect::Checkout(checkout), _)) => checkout.clone(),
        _ => plan_revert(turn, git, id)?,
    };
    let paths = text::listing(
        git.changes(&checkout.before, &checkout.after)?
            .iter()
            .map(|file| &file.path),
    );
    let kept = checkout.before.clone();
    turn.perform(Effect::Checkout(checkout))?;

    let (run, task) = (turn.run()?, turn.task(id)?);
    let was_done = run.phase == Phase::Done;
    turn.emit(if task.status == Status::Failed {
        Event::Settled(id.into())
    } else {
        Event::Undone(id.into())
    });
    if was_done {
        let reason = Some(format!("The person reverted task {id}."));
        turn.emit(Event::Ended(Ended {
            phase: Phase::Aborted,
            reason,
        }));
    }
    let paths = if paths.is_empty() {
        "nothing was left to undo".into()
    } else {
        paths
    };
    Ok(Reply::say(format!(
        "Reverted {id}: {paths}. The files as they were are in git tree {kept}."
    )))
}

fn plan_revert(turn: &Turn, git: &dyn Trees, id: &str) -> Flow<Checkout> {
    let run = turn.run()?;
    if run.is_isolated() && run.landed.is_none() {
        return refuse(format!(
            "Task {id} works in a worktree and has not landed, so nothing of it is in your files."
        ));
    }
    if run.at_work(id, Role::Coder) > 0 && turn.scene.held.contains(&run.owner.lease) {
        return refuse(format!(
            "A coder is at work on {id}. Interrupt it, or run `pawl abort`, first."
        ));
    }
    let (_, tree, mut files) = change_of(turn, git, id, run.at_work(id, Role::Coder) > 0)?;
    files.retain(|file| !file.is_opaque());
    let now = git.snapshot()?;
    let since = git.changes(&tree, &now)?;
    let is_edited = |file: &&FileChange| {
        since
            .iter()
            .any(|it| it.path == file.path && it.after != file.before)
    };
    let edited = text::listing(files.iter().filter(is_edited).map(|file| &file.path));
    if !edited.is_empty() {
        return refuse(format!(
            "Nothing was reverted, since later edits would be lost in: {edited}. `pawl diff {id}` shows the task's part."
        ));
    }
    git.keep(&run.id, &now)?;
    let after = git.graft(
        &now,
        &files
            .iter()
            .map(FileChange::entry_before)
            .collect::<Vec<_>>(),
    )?;
    Ok(Checkout {
        place: None,
        before: now,
        after,
    })
}
