//! Which edits outside a task are its stray edits, which are the person's, and which a check made.

use workflow::calls::{Draft, Flow, Scene, Trees};
use workflow::events::{Event, Observed};
use workflow::ids::{Blob, FilePath, TaskId, TreeId};
use workflow::model::{Baseline, Entry, FileChange, Run, Task, change_to, is_during};
use workflow::paths::{self, kinds};
use workflow::rules::bench::Bench;
use workflow::rules::change::covers;
use workflow::rules::watched;

use crate::change::case::Case;
use crate::change::losses;

/// Who may have written to the tree since it was last looked at.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    /// No command of the coder's ran, so in place whatever lies outside the task is the person's.
    Unknown,
    /// A coder's command that began at this time.
    Command(u64),
    /// Pawl has put files back.
    Pawl,
    /// The checks that ran on this bench, and the person meanwhile.
    Checks(&'a Bench<'a>),
}

/// Takes a snapshot, and records what has changed outside the task since the last.
/// None where the task has no tree yet, or has lost its worktree.
pub fn observe(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    author: Author,
) -> Flow<Option<TreeId>> {
    let task = draft.run.known_task(id)?;
    if task.baseline.is_none() || (draft.run.in_worktrees() && !task.is_filled()) {
        return Ok(None);
    }
    if task.worktree_id().is_some_and(|it| !git.has_worktree(it)) {
        draft.emit(Event::WorktreeLost(id.clone()));
        return Ok(None);
    }
    let mut tree = git.snapshot(task.worktree_id())?;
    if store_new_data(Case::of(git, &draft.run, id)?, &tree, author)? {
        tree = git.snapshot(task.worktree_id())?;
    }
    attribute(draft, git, id, &tree, author)?;
    Ok(Some(tree))
}

/// New data among the task's files is part of its change, so snapshots must hold it.
fn store_new_data(Case { git, run, task }: Case, tree: &TreeId, author: Author) -> Flow<bool> {
    let may_claim = task.growth.is_open && matches!(author, Author::Command(_));
    let mut new = git.changes(&task.require_baseline()?.base, tree)?;
    new.retain(|it| {
        it.before.is_none()
            && it.after.iter().any(Blob::is_stand_in)
            && (may_claim || run.is_in_scope(task, &it.path))
    });
    let (named, others): (Vec<_>, Vec<_>) = new
        .into_iter()
        .map(|it| it.path.0)
        .partition(|it| task.spec.files.contains(it));
    let store = |paths: &[String], is_named| {
        Flow::Ok(!paths.is_empty() && git.store_whole(task.worktree_id(), paths, is_named)?)
    };
    Ok(store(&named, true)? | store(&others, false)?)
}

/// What has changed since the last look. Data that the task has claimed meanwhile counts from its
/// base, which holds it whole.
fn changes_since_look(Case { git, task, .. }: Case, tree: &TreeId) -> Flow<Vec<FileChange>> {
    let Baseline { base, seen, .. } = task.require_baseline()?;
    let files = git.changes(seen, tree)?;
    if !files.iter().any(FileChange::is_opaque) {
        return Ok(files);
    }
    let mut claimed = git.changes(seen, base)?;
    claimed.retain(|it| {
        it.before.iter().any(Blob::is_stand_in) && it.after.iter().any(|blob| !blob.is_opaque())
    });
    Ok(git.changes(&git.with(seen, &claimed)?, tree)?)
}

pub fn attribute(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    tree: &TreeId,
    author: Author,
) -> Flow<()> {
    let case @ Case { run, task, .. } = Case::of(git, &draft.run, id)?;
    let seen = &task.require_baseline()?.seen;
    let mut observed = Observed::new(task, tree);
    observed.by_coder = !matches!(author, Author::Checks(_));
    // A stray edit that the task's files have since been widened to is simply part of its change.
    let is_own_now = |Entry { path, blob }: &&Entry| {
        let is_named = covers(&task.spec.files, path) && run.is_in_scope(task, path);
        is_named && !blob.iter().any(Blob::is_opaque)
    };
    let absorbed = task.strays.iter().filter(is_own_now);
    observed.restored = absorbed.map(|stray| stray.path.clone()).collect();
    let files = changes_since_look(case, tree)?;
    let mut by_command = Vec::new();
    for file in &files {
        let path = file.path.clone();
        let is_owned = run.owns(task, file);
        if let Some(stray) = task.stray(&path) {
            if stray.blob == file.after {
                observed.restored.push(path);
            }
        } else if let Author::Checks(bench) = author {
            match (bench.outputs.contains(&path), bench.saved.contains(&path)) {
                (true, _) => observed.outputs.push(path),
                (_, true) if is_owned => observed.saved.push(file.clone()),
                (_, true) => observed.persons_edits.push(path),
                _ => {}
            }
        } else if is_owned && matches!(author, Author::Pawl) {
            continue;
        } else if file.after.is_none() && git.exists(task.worktree_id(), &path)? {
            // Git has come to ignore it.
            continue;
        } else if !run.in_worktrees() && !could_have_written(git, author, file, &files)? {
            let is_tools = is_owned && could_be_a_tools(draft.scene, case, &path)?;
            match (is_tools || is_another_tasks(run, file), is_owned) {
                (true, _) => {}
                _ if !file.is_opaque() && was_in_background(draft.scene, git, file, &files)? => {
                    by_command.push(file);
                    if !covers(&task.spec.files, &path) {
                        join(file, is_owned, &mut observed);
                    }
                }
                (_, true) => observed.saved.push(file.clone()),
                _ => observed.persons_edits.push(path),
            }
        } else if is_owned {
            by_command.extend(matches!(author, Author::Command(_)).then_some(file));
        } else if kinds::is_litter(&path) && !is_committed(git, seen, file)? {
            observed.litter.push(file.entry_after());
        } else if file.before.is_none() && kinds::is_lock_file(&path) {
            observed.outputs.push(path);
        } else {
            by_command.extend((file.after.is_none() && !file.is_opaque()).then_some(file));
            observed.strays.push(file.entry_before());
        }
    }
    join_commands(git, &files, &mut observed)?;
    if matches!(author, Author::Command(_)) {
        observed.unclaimed = throw_aways(case, &files, tree)?;
    }
    let is_script = |it: &FileChange| kinds::is_manifest(&it.path) || kinds::is_script(&it.path);
    let since = match author {
        Author::Command(since) => Some(since),
        // The checks may have run commands that the coder wrote.
        Author::Checks(bench) => bench.change.iter().any(is_script).then_some(0),
        _ => None,
    };
    let backgrounds = draft.scene.backgrounds.iter().map(|(start, _)| *start);
    let since = since.into_iter().chain(backgrounds).min();
    let written = draft.scene.written.as_deref().filter(|_| task.is_running());
    observed.lost =
        losses::after_look(case, tree, &by_command, written.unwrap_or_default(), since)?;
    if seen != tree || !observed.restored.is_empty() || observed.lost != task.persons.lost {
        git.keep(&run.id, tree)?;
        draft.emit(Event::Observed(observed));
    }
    Ok(())
}

/// What the orchestrator's commands changed is reviewed with the task.
fn join_commands(git: &dyn Trees, files: &[FileChange], observed: &mut Observed) -> Flow<()> {
    for file in files {
        if observed.persons_edits.contains(&file.path) && watched::has_made(git, file)? {
            observed.persons_edits.retain(|it| *it != file.path);
            join(file, false, observed);
        }
    }
    Ok(())
}

/// An edit that a command may have made, or else the person while it ran, is reviewed with the
/// task and kept as theirs too.
fn join(file: &FileChange, is_owned: bool, observed: &mut Observed) {
    if paths::is_protected(&file.path) || file.is_opaque() {
        observed.strays.push(file.entry_before());
    } else if file.before.is_none() && kinds::is_litter(&file.path) {
        observed.litter.push(file.entry_after());
    } else {
        observed
            .joined
            .extend((!is_owned).then(|| file.path.0.clone()));
        observed.saved.push(file.clone());
    }
}

fn is_committed(git: &dyn Trees, seen: &TreeId, file: &FileChange) -> Flow<bool> {
    let is_untracked = |it: &FileChange| it.before.is_none();
    Ok(file.before.is_some()
        && !change_to(&file.path, &git.uncommitted(seen)?).is_some_and(is_untracked))
}

/// Whether a coder may have written it with one of its file tools.
fn could_be_a_tools(scene: &Scene, case: Case, path: &FilePath) -> Flow<bool> {
    let is_written = scene
        .written
        .as_ref()
        .is_none_or(|all| all.contains(&path.0));
    Ok(is_written && case.task.had_coder_at(case.git.changed_at(path)?))
}

/// The new files that the coder claimed by writing them, and that are gone again.
fn throw_aways(case: Case, latest: &[FileChange], tree: &TreeId) -> Flow<Vec<FilePath>> {
    let written = || case.task.growth.claims.iter().filter(|it| it.why.is_none());
    let removed = latest.iter().filter(|file| file.after.is_none());
    let mut gone: Vec<FilePath> = removed.map(|file| file.path.clone()).collect();
    gone.retain(|path| written().any(|claim| claim.file == path.0));
    if !gone.is_empty() {
        let own = case
            .git
            .changes(&case.task.require_baseline()?.base, tree)?;
        gone.retain(|path| change_to(path, &own).is_none());
    }
    Ok(gone)
}

fn could_have_written(
    git: &dyn Trees,
    author: Author,
    file: &FileChange,
    all: &[FileChange],
) -> Flow<bool> {
    match author {
        Author::Command(since) => Ok(written_at(git, file, all)? >= since),
        _ => Ok(false),
    }
}

/// Whether it changed while a background command of the coder's was running.
fn was_in_background(
    scene: &Scene,
    git: &dyn Trees,
    file: &FileChange,
    all: &[FileChange],
) -> Flow<bool> {
    if scene.backgrounds.is_empty() {
        return Ok(false);
    }
    let at = written_at(git, file, all)?;
    Ok(is_during(&scene.backgrounds, at))
}

fn written_at(git: &dyn Trees, file: &FileChange, all: &[FileChange]) -> Flow<u64> {
    // A file that is gone has no time of its own, unless it was renamed.
    let is_new_name = |new: &&FileChange| {
        file.after.is_none() && new.before.is_none() && new.after == file.before
    };
    let timed = all.iter().find(is_new_name).unwrap_or(file);
    Ok(git.changed_at(&timed.path)?)
}

/// A task that is reopened finds the work of those that came after it.
fn is_another_tasks(run: &Run, file: &FileChange) -> bool {
    let mut examined = run.tasks.iter().flat_map(Task::changed_files);
    examined.any(|it| it.path == file.path && it.after == file.after)
}
