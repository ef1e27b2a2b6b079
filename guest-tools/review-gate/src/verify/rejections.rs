//! What a `/pawl review` has failed. That outweighs an earlier pass of the same content.

use std::collections::BTreeSet;

use workflow::ids::{FilePath, RunId};
use workflow::model::{Entry, FileChange, Run, Task};

pub struct Rejections<'a>(Vec<(Entry, &'a RunId)>);

/// The files that the findings name, or all of the change where they name none of it.
fn faulted(task: &Task) -> Vec<&FileChange> {
    let failed = Vec::from_iter(task.verdicts_on_change().filter(|it| !it.passed));
    let is_named = |file: &FileChange| {
        let mut findings = failed.iter().flat_map(|it| &it.findings);
        findings.any(|it| it.file == *file.path)
    };
    let all = task.changed_files();
    let is_whole = !failed.is_empty() && !all.iter().any(is_named);
    Vec::from_iter(all.iter().filter(|it| is_whole || is_named(it)))
}

impl<'a> Rejections<'a> {
    /// `runs` are newest first. A task that passes with a file answers what was found in it before.
    pub fn in_runs(runs: &'a [Run]) -> Self {
        let (mut found, mut passed) = (Vec::new(), BTreeSet::<&FilePath>::new());
        for run in runs {
            passed.extend(run.done().flat_map(Task::changed_files).map(|it| &it.path));
            let reviews = run.tasks.iter().filter(|_| run.request.review.is_some());
            let open = reviews.flat_map(faulted);
            let open = open.filter(|it| !passed.contains(&it.path));
            found.extend(open.map(|it| (it.entry_after(), &run.id)));
        }
        Self(found)
    }

    /// Why this patch no longer counts.
    pub fn of(&self, patch: &[FileChange]) -> Option<String> {
        let is_left = |entry: &Entry| patch.iter().any(|it| it.entry_after() == *entry);
        let (Entry { path, .. }, run) = self.0.iter().find(|(entry, _)| is_left(entry))?;
        Some(format!("a later review, in run {run}, failed {path}"))
    }
}
