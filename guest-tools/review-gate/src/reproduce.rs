//! For a task that `fails_first`: its tests, without the rest of its change, must turn a check red.

use workflow::checks::Blame;
use workflow::repository::Trees;
use workflow::*;

pub enum Proof {
    NotDue,
    /// What the reviewer is told, who alone can say whether it fails for the right reason.
    Shown(Finding),
    Missing(String),
}

/// `passed` is the job that has just passed on the whole change.
pub fn prove(turn: &Turn, git: &dyn Trees, passed: &CheckJob) -> Flow<Proof> {
    let (run, task) = (turn.run()?, turn.task(&passed.task)?);
    let (true, Some(base)) = (
        task.spec.fails_first && !run.is_waived(Fault::Unproven, &task.spec.id, task),
        &task.base,
    ) else {
        return Ok(Proof::NotDue);
    };
    let files = change::in_tree(git, run, task, &passed.tree)?;
    if task
        .verdicts
        .iter()
        .any(|verdict| verdict.fingerprint == change::fingerprint(&files))
        && run.judgement(task) == Judgement::Passed
    {
        return Ok(Proof::NotDue);
    }
    let tests: Vec<Entry> = files
        .iter()
        .filter(|it| kinds::is_surely_test(&it.path) && it.after.is_some())
        .map(FileChange::entry_after)
        .collect();
    let Some(file) = tests.first().map(|test| test.path.clone()) else {
        return Ok(Proof::Missing(
            "The change has no test file, so nothing shows the bug. Add a test that fails without the fix.".into(),
        ));
    };
    let changed: Vec<&String> = files.iter().map(|file| &file.path).collect();
    let mut checks = [Moment::Task, Moment::End]
        .map(|when| checks::relevant(&run.config, &changed, when))
        .concat();
    checks.retain(|check| !run.tolerates(&check.name, task));
    let job = CheckJob {
        tree: git.graft(base, &tests)?,
        on_copy: true,
        checks,
        tolerated: Vec::new(),
        ..passed.clone()
    };
    let first_red = |job: &CheckJob| {
        Ok::<_, turn::Stop>(
            checks::run(turn, job)?
                .results
                .into_iter()
                .find(|it| it.status != CheckStatus::Passed),
        )
    };
    let names = text::listing(tests.iter().map(|test| &test.path));
    let Some(red) = first_red(&job)? else {
        return Ok(Proof::Missing(format!(
            "The test passed before the fix: with only {names} changed, no check fails. Make it show the bug."
        )));
    };
    let caveat = match checks::blame(turn, &job, &red, Some(base))? {
        Blame::Change => "",
        Blame::Flaky => {
            return Ok(Proof::Missing(format!(
                "Without the fix, {names} fails only sometimes. Make it show the bug every time."
            )));
        }
        // A job of no task's takes no result as known, and so tells a fix from a copy that can't pass at all.
        Blame::AlreadyRed
            if first_red(&CheckJob {
                task: String::new(),
                tree: passed.tree.clone(),
                ..job
            })?
            .is_some() =>
        {
            return Ok(Proof::Missing(format!(
                "On a copy of the project the check \"{}\" fails even with the fix, so nothing can be shown. Say that you are blocked.",
                red.name
            )));
        }
        Blame::AlreadyRed => ", as it did without the new test",
    };
    let issue = format!(
        "without the fix, the check \"{}\" fails{caveat}. Fail the change unless this output shows the bug itself, and not just a missing name:\n{}",
        red.name,
        text::fenced(&text::clip(&red.output, 3000))
    );
    Ok(Proof::Shown(Finding {
        file,
        line: None,
        issue,
    }))
}
