//! Work that the person has taken out of the tree again.

use std::collections::BTreeSet;

use workflow::calls::{Answer, Draft, Flow, Trees};
use workflow::events::Event;
use workflow::ids::TaskId;
use workflow::model::{FileChange, Phase, Stage, Task};
use workflow::rules::schedule;

/// When the person writes.
pub fn notice(draft: &mut Draft, git: &dyn Trees) -> Flow<Answer> {
    if draft.scene.caller.belongs_to(&draft.run) {
        draft.watch_head(git)?;
    }
    let tasks = find(draft, git)?;
    if tasks.is_empty() {
        return Ok(Answer::Nothing);
    }
    let why = schedule::undone(tasks.iter());
    draft.emit_all(tasks.into_iter().map(Event::Undone).collect());
    Ok(Answer::Text(why))
}

/// The tasks with a file that is back to what it held before the run.
fn find(draft: &Draft, git: &dyn Trees) -> Flow<Vec<TaskId>> {
    let run = &draft.run;
    let is_done = run.phase() == Phase::Done;
    let is_in_tree = match run.in_worktrees() {
        true => is_done && run.landed().is_some(),
        false => is_done || (draft.scene.caller.belongs_to(run) && !run.has_ended()),
    };
    let latest = run.tasks.iter().rev().find_map(|it| it.evidence.as_ref());
    let Some(latest) = latest.filter(|_| is_in_tree) else {
        return Ok(Vec::new());
    };
    // On another branch the work is elsewhere, not undone.
    if run.tree.head.as_ref().map(|it| &it.branch) != Some(&git.current_head()?.branch) {
        return Ok(Vec::new());
    }
    let tree = git.snapshot(None)?;
    if tree == latest.tree {
        return Ok(Vec::new());
    }
    let is_judged =
        |task: &&Task| task.status.is_done() || (task.is_running() && task.stage != Stage::Code);
    let judged = || run.tasks.iter().filter(is_judged);
    let changed = judged().flat_map(Task::changed_files);
    let written = BTreeSet::from_iter(changed.map(|file| (&file.path, &file.after)));
    let mut undone = Vec::new();
    for task in judged() {
        let Some(evidence) = &task.evidence else {
            continue;
        };
        let (files, since) = (&evidence.files, git.changes(&evidence.tree, &tree)?);
        let is_back = |file: &FileChange| {
            !written.contains(&(&file.path, &file.before)) && file.is_undone_by(&since)
        };
        if files.iter().any(is_back) && (task.status.is_done() || files.iter().all(is_back)) {
            undone.push(task.id().clone());
        }
    }
    Ok(undone)
}
