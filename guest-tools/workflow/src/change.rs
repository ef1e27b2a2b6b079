//! A task's change: which edits are its own, which are strays, and which are the person's.

use sha2::{Digest, Sha256};

use crate::repository::Trees;
use crate::*;

/// Who may have written to the tree since it was last looked at.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    /// No command of the coder's ran, so whatever lies outside the task is the person's.
    Unknown,
    /// A coder's command that began at this time.
    Command(u64),
    /// The checks, but for these files, which the person saved meanwhile.
    Checks(&'a [String]),
}

/// A file's time can't tell a command from a person who saved while it ran, but the coder can.
pub const STRAY_CAUTION: &str = "Put back what you changed. A file that you can't have changed is the person's: leave it, and say that you are blocked.";

pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher
        .finalize()
        .iter()
        .take(16)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The same for the same edits to the same files, in whichever run or tree they were made.
pub fn fingerprint(files: &[FileChange]) -> String {
    digest(files.iter().flat_map(|file| {
        [
            file.path.as_str(),
            file.before.as_deref().unwrap_or(""),
            file.after.as_deref().unwrap_or(""),
        ]
    }))
}

impl FileChange {
    /// A submodule, a nested repository or an oversized file, of which a snapshot holds only a hash.
    pub fn is_opaque(&self) -> bool {
        [&self.before, &self.after]
            .into_iter()
            .flatten()
            .any(|blob| blob.starts_with("160000"))
    }

    pub fn entry_before(&self) -> Entry {
        Entry {
            path: self.path.clone(),
            blob: self.before.clone(),
        }
    }

    pub fn entry_after(&self) -> Entry {
        Entry {
            path: self.path.clone(),
            blob: self.after.clone(),
        }
    }
}

/// Lock files and a generator's outputs: part of a change, but nothing that a reviewer reads.
pub fn is_derived(config: &Config, path: &str) -> bool {
    kinds::is_lock_file(path) || paths::any_matches(&config.generated, path)
}

fn owns(run: &Run, task: &Task, file: &FileChange) -> bool {
    let path = &file.path;
    let is_named = [&task.spec.files, &run.config.generated]
        .into_iter()
        .any(|scope| paths::any_matches(scope, path));
    let is_taken_over = paths::any_matches(&task.carried, path);
    (is_named || is_taken_over || kinds::is_implied_lock(&task.spec.files, path))
        && !paths::is_protected(path)
        && !file.is_opaque()
}

fn is_litter(run: &Run, file: &FileChange) -> bool {
    (file.before.is_none() && kinds::is_tool_cache(&file.path))
        || run.litter.contains(&file.entry_after())
}

/// The task's change as it stands in `tree`.
pub fn in_tree(git: &dyn Trees, run: &Run, task: &Task, tree: &str) -> Flow<Vec<FileChange>> {
    let Some(base) = &task.base else {
        return Ok(Vec::new());
    };
    let is_waived_stray = |file: &FileChange| {
        task.strays.iter().any(|stray| stray.path == file.path)
            && run.is_waived(Fault::Stray, &file.path, task)
    };
    let mut files = git.changes(base, tree)?;
    files.retain(|file| (owns(run, task, file) && !is_litter(run, file)) || is_waived_stray(file));
    Ok(files)
}

/// Takes a snapshot, and records what has changed outside the task since the last.
pub fn observe(turn: &mut Turn, git: &dyn Trees, id: &str, author: Author) -> Flow<String> {
    let task = turn.task(id)?;
    if let (true, false, Some(seen)) = (
        turn.run()?.is_isolated(),
        worktrees::is_ready(git, task),
        &task.seen,
    ) {
        return Ok(seen.clone());
    }
    let tree = git.snapshot_of(task.place.as_deref())?;
    attribute(turn, git, id, &tree, author)?;
    Ok(tree)
}

pub fn attribute(
    turn: &mut Turn,
    git: &dyn Trees,
    id: &str,
    tree: &str,
    author: Author,
) -> Flow<()> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let Some(seen) = &task.seen else {
        return Ok(());
    };
    let mut observed = Observed {
        task: id.to_owned(),
        tree: tree.to_owned(),
        ..Observed::default()
    };
    // A stray that the task's files have since been widened to is simply part of its change.
    let as_change = |stray: &Entry| FileChange {
        path: stray.path.clone(),
        before: stray.blob.clone(),
        after: None,
        added: 0,
        removed: 0,
    };
    let is_claimed = |stray: &&Entry| {
        paths::any_matches(&task.spec.files, &stray.path)
            || kinds::is_implied_lock(&task.spec.files, &stray.path)
    };
    let claimed = task
        .strays
        .iter()
        .filter(is_claimed)
        .filter(|stray| owns(run, task, &as_change(stray)));
    observed
        .restored
        .extend(claimed.map(|stray| stray.path.clone()));
    if seen == tree && observed.restored.is_empty() {
        return Ok(());
    }

    let files = git.changes(seen, tree)?;
    // A file that is gone has no time of its own, unless it was renamed.
    let changed_at = |file: &FileChange| {
        let renamed = files
            .iter()
            .find(|new| file.after.is_none() && new.before.is_none() && new.after == file.before);
        git.changed_at(&renamed.unwrap_or(file).path)
    };
    for file in files.iter().cloned() {
        let is_new = file.before.is_none();
        if let Some(stray) = task.strays.iter().find(|stray| stray.path == file.path) {
            observed
                .restored
                .extend((stray.blob == file.after).then_some(file.path));
        } else if matches!(author, Author::Checks(theirs) if theirs.contains(&file.path)) {
            observed.theirs.push(file.path);
        } else if matches!(author, Author::Checks(_))
            && (is_new || is_report(git, run, task, &file)?)
        {
            observed.litter.push(file.entry_after());
        } else if owns(run, task, &file) || kinds::is_tool_cache(&file.path) {
        } else if run.litter.contains(&file.entry_before())
            || (is_new && kinds::is_lock_file(&file.path))
        {
            observed.litter.push(file.entry_after());
        } else {
            match author {
                _ if run.is_isolated() => observed.strays.push(file.entry_before()),
                Author::Command(since) if changed_at(&file) < since => {
                    observed.theirs.push(file.path)
                }
                Author::Command(_) | Author::Checks(_) => observed.strays.push(file.entry_before()),
                Author::Unknown => observed.theirs.push(file.path),
            }
        }
    }
    git.keep(&run.id, tree)?;
    turn.emit(Event::Observed(observed));
    Ok(())
}

/// The files outside the task that changed while checks ran, and that a person may have written.
pub fn doubtful_after_checks(
    git: &dyn Trees,
    run: &Run,
    task: &Task,
    tree: &str,
) -> Flow<Vec<String>> {
    let mut doubtful = Vec::new();
    for file in git.changes(task.seen.as_deref().unwrap_or(tree), tree)? {
        let is_plain_litter = match file.before {
            None => !kinds::is_source(&file.path) && !kinds::is_prose(&file.path),
            Some(_) => is_report(git, run, task, &file)?,
        };
        if !(run.is_isolated()
            || is_plain_litter
            || kinds::is_tool_cache(&file.path)
            || owns(run, task, &file))
        {
            doubtful.push(file.path);
        }
    }
    Ok(doubtful)
}

/// Whether a file that the checks rewrote is their own output from some earlier time, such as a coverage report.
fn is_report(git: &dyn Trees, run: &Run, task: &Task, file: &FileChange) -> Flow<bool> {
    if run.litter.contains(&file.entry_before()) {
        return Ok(true);
    }
    let is_written_by_hand = kinds::is_source(&file.path) || kinds::is_prose(&file.path);
    let (Some(seen), false) = (&task.seen, is_written_by_hand || owns(run, task, file)) else {
        return Ok(false);
    };
    let uncommitted = git.changes(&git.tree_of(&git.current_head()?)?, seen)?;
    Ok(!paths::is_protected(&file.path)
        && uncommitted
            .iter()
            .any(|other| other.path == file.path && other.before.is_none()))
}

/// Holds the run where the person has switched branch, merged or rebased, and lets it go on once they are back.
pub fn require_steady_head(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let run = turn.run()?;
    let Some(head) = run.head.as_ref().filter(|_| !run.has_ended()) else {
        return Ok(());
    };
    let is_waiting = run.waits.iter().any(|wait| wait.kind == WaitKind::Moved);
    match git.moved_since(head)? {
        None if is_waiting => turn.emit(Event::Released(Released {
            kind: WaitKind::Moved,
            task: None,
        })),
        Some(what) if !is_waiting => {
            let why = format!("The run is paused because {what}.");
            turn.emit(Event::Waiting(Wait::new(
                WaitKind::Moved,
                None,
                why.clone(),
            )));
            return refuse(why);
        }
        _ => {}
    }
    Ok(())
}

/// Looks at the tree again, and voids the task's evidence if the change is no longer the one that it judged.
pub fn is_unchanged(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<bool> {
    let tree = observe(turn, git, id, Author::Unknown)?;
    let (run, task) = (turn.run()?, turn.task(id)?);
    let is_same = task.fingerprint() == Some(&fingerprint(&in_tree(git, run, task, &tree)?))
        && run.unwaived_strays(task).next().is_none();
    if !is_same {
        turn.emit(Event::Voided(id.to_owned()));
    }
    Ok(is_same)
}
