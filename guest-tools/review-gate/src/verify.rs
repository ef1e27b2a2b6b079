//! `pawl verify`: whether every uncommitted change in the tree has passing evidence.

use serde_json::json;
use workflow::repository::Trees;
use workflow::*;

pub fn tree(turn: &mut Turn, git: &dyn Trees, allow_waived: bool) -> Flow<Reply> {
    let tree = git.snapshot()?;
    let runs: Vec<&Run> = turn.scene.run.iter().chain(&turn.scene.others).collect();
    let done = || runs.iter().flat_map(|run| run.with_status(Status::Done).map(move |task| (*run, task)));
    let mut unreviewed = Vec::new();
    for (run, task) in runs.iter().flat_map(|run| run.tasks.iter().map(move |task| (*run, task))) {
        if task.has_unreviewed_edits() {
            unreviewed.extend(leftovers(git, run, task, &tree)?.into_iter().map(|file| file.path));
        }
    }

    let (mut proven, mut problems) = (Vec::new(), Vec::new());
    for file in git.changes(&git.tree_of(&git.current_head()?)?, &tree)? {
        let entry = file.entry_after();
        let covers = |task: &Task| task.evidence.iter().flat_map(|it| &it.files).any(|it| it.entry_after() == entry);
        let is_litter = kinds::is_tool_cache(&file.path) || runs.iter().any(|run| run.litter.contains(&entry));
        let problem = match done().find(|(_, task)| covers(task)) {
            Some((run, _)) if !run.has_ended() => format!("run {} has not finished", run.id),
            Some((run, _)) if run.phase != Phase::Done && run.config.checks.iter().any(|it| it.when == Moment::End) => {
                format!("run {} stopped before its last checks", run.id)
            }
            Some((run, task)) => match run.waivers_of(task).next().filter(|_| !allow_waived) {
                Some(waiver) => format!("it passed only by a waiver: {}", waiver.line_of_text()),
                None => {
                    proven.push(file.path);
                    continue;
                }
            },
            None if unreviewed.contains(&file.path) => "an agent's edit that never passed review".into(),
            None if is_litter || paths::is_protected(&file.path) || paths::is_outside(&file.path) => continue,
            None => "no finished task left it like this".into(),
        };
        problems.push(json!({ "file": file.path, "problem": problem }));
    }
    let text = json!({ "verified": problems.is_empty(), "proven": proven, "problems": problems }).to_string();
    Ok(Reply::say(text))
}
