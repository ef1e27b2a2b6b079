//! For a task that `fails_first`: its tests, without the rest of its change, must turn a check red.

use workflow::checks::Blame;
use workflow::repository::Trees;
use workflow::*;

/// Why the change does not show that. `passed` is the job that has just passed on the whole of it.
pub fn doubt(turn: &Turn, git: &dyn Trees, passed: &CheckJob) -> Flow<Option<String>> {
    let (run, task) = (turn.run()?, turn.task(&passed.task)?);
    let (true, Some(base)) =
        (task.spec.fails_first && !run.is_waived(Fault::Unproven, &task.spec.id, task), &task.base)
    else {
        return Ok(None);
    };
    let files = change::in_tree(git, run, task, &passed.tree)?;
    // It was shown before its review.
    if task.verdicts.iter().any(|verdict| verdict.fingerprint == change::fingerprint(&files)) {
        return Ok(None);
    }
    let tests: Vec<Entry> =
        files.iter().filter(|it| kinds::is_test(&it.path) && it.after.is_some()).map(FileChange::entry_after).collect();
    if tests.is_empty() {
        return Ok(Some(
            "The change has no test file, so nothing shows the bug. Add a test that fails without the fix.".into(),
        ));
    }
    let changed: Vec<&String> = files.iter().map(|file| &file.path).collect();
    let mut checks = [Moment::Task, Moment::End].map(|when| checks::relevant(&run.config, &changed, when)).concat();
    checks.retain(|check| !run.tolerates(&check.name, task));
    let job =
        CheckJob { tree: git.graft(base, &tests)?, on_copy: true, checks, tolerated: Vec::new(), ..passed.clone() };
    let names = text::listing(tests.iter().map(|test| &test.path));
    let Some(red) = checks::run(turn, &job)?.results.into_iter().find(|it| it.status != CheckStatus::Passed) else {
        return Ok(Some(format!(
            "The test passed before the fix: with only {names} changed, no check fails. Make it show the bug."
        )));
    };
    let base = Some(base.as_str()).filter(|_| !task.must_fix(&red.name));
    Ok(match checks::blame(turn, &job, &red, base)? {
        Blame::Change => None,
        Blame::Flaky => {
            Some(format!("Without the fix, {names} fails only sometimes. Make it show the bug every time."))
        }
        Blame::AlreadyRed => Some(format!(
            "Before the fix, the check \"{}\" fails alike with {names} and without, so that shows nothing.",
            red.name
        )),
    })
}
