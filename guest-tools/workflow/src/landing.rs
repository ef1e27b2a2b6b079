//! Writing a worktree run's result into the person's tree. The log holds the landing before the first file is
//! written, so whoever comes after a crash carries it through.

use crate::repository::Trees;
use crate::turn::Stop;
use crate::*;

/// Leaves the person's tree alone, and asks them.
pub fn hold(turn: &mut Turn, why: &str) {
    turn.emit(Event::Landing(None));
    turn.emit(Event::Waiting(Wait::new(
        WaitKind::Conflict,
        None,
        format!("The result has not landed: {why}"),
    )));
}

/// Carries the scene's journalled landing through, if it has one. Done twice, it changes nothing more.
pub fn finish(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let landing = turn.scene.run.as_ref().and_then(|run| run.landing.clone());
    let Some(Landing {
        before,
        after,
        conflicts,
        ..
    }) = landing.filter(|landing| landing.is_journalled)
    else {
        return Ok(());
    };
    let files = git.changes(&before, &after.tree)?;
    if !has_written(turn)
        && let Some(why) = write(turn, git, &before, &after.tree, &files)?
    {
        hold(turn, &why);
        return Ok(());
    }
    turn.emit(Event::Landed(files));
    let reason = (!conflicts.is_empty()).then(|| {
        format!(
            "It landed with conflicts for the person to resolve in {}. A binary or deleted file has no markers.",
            text::listing(conflicts)
        )
    });
    turn.emit(Event::Ended(Ended {
        phase: Phase::Done,
        reason,
    }));
    Ok(())
}

/// Writes what is still missing of `files`, or says why it can't.
fn write(
    turn: &mut Turn,
    git: &dyn Trees,
    before: &str,
    after: &str,
    files: &[FileChange],
) -> Flow<Option<String>> {
    let now = git.snapshot()?;
    // Git unlinks a file before it writes it anew, and may have died in between.
    let mut torn = git.changes(before, &now)?;
    let is_empty = |file: &FileChange| {
        file.after.is_none()
            || git
                .contents(file.after.as_slice())
                .is_ok_and(|it| it == [""])
    };
    torn.retain(|file| {
        files.iter().any(|it| it.path == file.path) && file.added == 0 && is_empty(file)
    });
    let mended = git.graft(
        &now,
        &torn
            .iter()
            .map(FileChange::entry_before)
            .collect::<Vec<_>>(),
    )?;
    let merged = git.merge(before, &mended, after)?;
    if !merged.conflicts.is_empty() {
        return Ok(Some(format!(
            "these were edited while it was landing: {}.",
            text::listing(&merged.conflicts)
        )));
    }
    if git.changes(&now, &merged.tree)?.is_empty() {
        return Ok(None);
    }
    match turn.perform(Effect::Checkout(Checkout {
        place: None,
        before: now,
        after: merged.tree,
    })) {
        Err(Stop::Trouble(trouble)) => Ok(Some(trouble)),
        other => other.map(|_| None),
    }
}

/// Once git has written the files, a difference that remains is an edit of the person's, or a filter's.
fn has_written(turn: &Turn) -> bool {
    let is_landing = |done: &(Effect, Performed)| {
        matches!(
            done,
            (
                Effect::Checkout(Checkout { place: None, .. }),
                Performed::Done
            )
        )
    };
    turn.scene.performed.iter().any(is_landing)
}

/// Whether a text holds the markers of one of Pawl's merges.
pub fn has_markers(text: &str) -> bool {
    text.lines().any(|line| {
        line.strip_prefix("<<<<<<< ")
            .is_some_and(|side| side.len() >= 40 && !side.contains(' '))
    })
}
