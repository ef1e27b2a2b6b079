//! Putting files back to what they held before a task's coder wrote to them.

use workflow::calls::{Answer, Draft, Flow, Trees, refuse, required};
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{Checkout, Effect, FileChange, Job, Purpose, Role, WaitKind, change_to};
use workflow::paths;
use workflow::text::listing;

use crate::change::authorship::{self, Author};

/// For the task's coder, or for the person, who by naming no file means those that were destroyed.
pub fn begin(draft: &mut Draft, git: &dyn Trees, id: &TaskId, files: &[String]) -> Flow<()> {
    let (scene, run) = (draft.scene, &draft.run);
    let is_person = scene.caller.agent().is_none();
    if !is_person && scene.caller.dispatch_as(Role::Coder, id, run).is_none() {
        refuse!("Only the coder that was dispatched for {id} can restore its files.");
    }
    let task = run.known_task(id)?;
    if run.in_worktrees() && !task.is_filled() {
        refuse!("Task {id} has no worktree now, and it never wrote to your files.");
    }
    if run.is_busy(Some(id)) {
        refuse!("Pawl is at work on {id}. Try again in a moment.");
    }
    let mut files = scene.paths("files", files)?;
    if is_person && files.is_empty() {
        files.clone_from(&task.persons.lost);
        if files.is_empty() {
            refuse!("Task {id} destroyed nothing. To put a file back all the same, name it.");
        }
    }
    required(files.first(), "files", "restore")?;
    let seen = match task.is_running() {
        true => authorship::observe(draft, git, id, Author::Unknown)?,
        false => None,
    };

    let (run, task) = (&draft.run, draft.run.known_task(id)?);
    let now = seen.map_or_else(|| git.snapshot(task.worktree_id()), Ok)?;
    let saved = Vec::from_iter(task.persons.saved.iter().map(FileChange::entry_after));
    let start = git.graft(
        &task.require_baseline()?.base,
        &[saved, task.strays.clone()].concat(),
    )?;
    let mut changed = git.changes(&start, &now)?;
    changed.retain(|file| {
        let is_its = run.owns(task, file) || task.stray(&file.path).is_some();
        is_its && !file.is_opaque() && paths::any_matches(&files, &file.path)
    });
    let mut also = task.persons.lost.clone();
    also.retain(|path| {
        paths::any_matches(&files, path) && change_to(&(**path).into(), &changed).is_none()
    });
    if changed.is_empty() && also.is_empty() {
        refuse!("Task {id} has changed nothing in {}.", listing(&files));
    }
    git.keep(&run.id, &now)?;
    let after = git.without(&now, &changed)?;
    let checkout = Checkout {
        copies: (!run.in_worktrees()).then(|| run.copies(id)),
        also,
        ..Checkout::new(task.worktree_id(), now, after)
    };
    draft.request(Some(id), Effect::Checkout(checkout), Purpose::Restore);
    Ok(())
}

pub fn finish(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<Answer> {
    draft.close(job)?;
    let (Some(id), Effect::Checkout(checkout)) = (&job.task, &job.effect) else {
        return Ok(Answer::Nothing);
    };
    let changed = git.changes(&checkout.before, &checkout.after)?;
    let files = listing(changed.iter().map(|it| &it.path.0).chain(&checkout.also));
    if draft.run.known_task(id)?.is_running() {
        authorship::observe(draft, git, id, Author::Pawl)?;
    }
    let is_mended = draft.run.known_task(id)?.persons.lost.is_empty();
    let wait = draft
        .run
        .wait_on(Some(id))
        .filter(|it| it.kind == WaitKind::Loss);
    if let Some((wait, failure)) = wait.and_then(|it| Some((it.key(), it.doubt.clone()?)))
        && is_mended
    {
        let (task, failure) = (id.clone(), *failure);
        draft.emit_all(vec![
            Event::Released(wait),
            Event::SentBack { task, failure },
        ]);
    }
    Ok(Answer::Text(format!("Restored {files}.")))
}
