//! `pawl verify`: whether every uncommitted change in the tree has passing evidence.

use serde_json::json;
use workflow::repository::Trees;
use workflow::*;

const UNREVIEWED: &str = "an agent's edit that never passed review";

pub fn tree(turn: &mut Turn, git: &dyn Trees, allow_waived: bool) -> Flow<Reply> {
    let tree = git.snapshot()?;
    let runs: Vec<&Run> = turn.scene.run.iter().chain(&turn.scene.others).collect();
    let done = || {
        runs.iter()
            .flat_map(|run| run.with_status(Status::Done).map(move |task| (*run, task)))
    };
    let mut unreviewed = Vec::new();
    for (run, task) in runs
        .iter()
        .flat_map(|run| run.unreviewed().map(move |task| (*run, task)))
    {
        unreviewed.extend(
            leftovers(git, run, task, &tree)?
                .into_iter()
                .map(|file| file.path),
        );
    }

    let (mut proven, mut problems) = (Vec::new(), Vec::new());
    for file in git.changes(&git.tree_of(&git.current_head()?)?, &tree)? {
        let entry = file.entry_after();
        let covers = |run: &Run, task: &Task| {
            // What landed was checked as it was merged, unless the person took it with its conflicts.
            let has_landed = run.reason.is_none()
                && run
                    .landed
                    .iter()
                    .flatten()
                    .any(|it| it.entry_after() == entry);
            let mut files = task.evidence.iter().flat_map(|evidence| &evidence.files);
            files.any(|it| it.entry_after() == entry || (has_landed && it.path == entry.path))
        };
        let is_litter =
            kinds::is_tool_cache(&file.path) || runs.iter().any(|run| run.litter.contains(&entry));
        let problem = match done().find(|(run, task)| covers(run, task)) {
            Some((run, _)) if run.is_isolated() && unreviewed.contains(&file.path) => {
                UNREVIEWED.into()
            }
            Some((run, _)) if !run.has_ended() => format!("run {} has not finished", run.id),
            Some((run, _))
                if run.phase != Phase::Done
                    && run.config.checks.iter().any(|it| it.when == Moment::End) =>
            {
                format!("run {} stopped before its last checks", run.id)
            }
            Some((run, task)) => {
                match run
                    .waivers_of(task)
                    .chain(run.waivers_of_tip())
                    .next()
                    .filter(|_| !allow_waived)
                {
                    Some(waiver) => {
                        format!("it passed only by a waiver: {}", waiver.line_of_text())
                    }
                    None => {
                        proven.push(file.path);
                        continue;
                    }
                }
            }
            None if unreviewed.contains(&file.path) => UNREVIEWED.into(),
            None if is_litter
                || paths::is_protected(&file.path)
                || paths::is_outside(&file.path) =>
            {
                continue;
            }
            None => "no finished task left it like this".into(),
        };
        problems.push(json!({ "file": file.path, "problem": problem }));
    }
    let text = json!({ "verified": problems.is_empty(), "proven": proven, "problems": problems })
        .to_string();
    Ok(Reply::say(text))
}
