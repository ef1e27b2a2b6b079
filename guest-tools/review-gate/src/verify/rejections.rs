//! What a `/pawl review` has failed. That outweighs an earlier pass, for as long as a tree holds the same patch.

use workflow::calls::{Flow, Trees};
use workflow::ids::{Blob, FilePath, RunId, TreeId};
use workflow::model::{FileChange, Receipt, Run, change_to};
use workflow::rules::own_files;

use super::fitting;

pub struct Rejections<'a>(Vec<(FilePath, &'a RunId)>);

/// The edits that a review began with, in the files that a failed verdict names. Where none is named, all of them.
fn failed_by(git: &dyn Trees, run: &Run) -> Flow<Option<Receipt>> {
    let (Some(review), Some(task)) = (&run.request.review, run.tasks.first()) else {
        return Ok(None);
    };
    let verdicts = run.tasks.iter().flat_map(|it| &it.verdicts);
    let failed = Vec::from_iter(verdicts.filter(|it| !it.passed));
    // Once git has dropped its trees, a run is no evidence either way.
    if failed.is_empty() || !git.has_tree(&review.base)? || !git.has_tree(&review.tree)? {
        return Ok(None);
    }
    let mut patch = own_files::beyond(git, &review.base, &review.tree)?;
    let is_named = |file: &FileChange| {
        let mut findings = failed.iter().flat_map(|it| &it.findings);
        findings.any(|it| it.file == *file.path)
    };
    if patch.iter().any(is_named) {
        patch.retain(is_named);
    }
    Ok(Some(Receipt {
        run: run.id.clone(),
        task: task.id().clone(),
        assistants: task.assistants.clone(),
        before: review.base.clone(),
        after: review.tree.clone(),
        patch,
        checks: Vec::new(),
        verdicts: Vec::new(),
        waivers: Vec::new(),
        exempt: Vec::new(),
    }))
}

/// Whether a tree, in which this file is `blob`, holds the receipt's edit of it.
fn holds(
    git: &dyn Trees,
    of: &Receipt,
    path: &FilePath,
    tree: &TreeId,
    blob: &Option<Blob>,
) -> Flow<bool> {
    match change_to(path, &of.patch) {
        Some(edit) if *blob == edit.after => Ok(true),
        Some(edit) if *blob != edit.before => {
            let (patch, exempt) = (vec![edit.clone()], Vec::new());
            let part = Receipt {
                patch,
                exempt,
                ..of.clone()
            };
            Ok(fitting::take_out(git, &part, tree)?.is_some())
        }
        _ => Ok(false),
    }
}

impl<'a> Rejections<'a> {
    /// The failed edits that `tree` adds to `base`, unless it also adds an edit of the same file that has passed since.
    /// `changed` leads from the one to the other.
    pub fn between(
        git: &dyn Trees,
        runs: &'a [Run],
        [base, tree]: [&TreeId; 2],
        changed: &[FileChange],
    ) -> Flow<Self> {
        let mut found = Vec::new();
        for (age, run) in runs.iter().enumerate() {
            let Some(failed) = failed_by(git, run)? else {
                continue;
            };
            let since = runs.iter().take(age + 1);
            let passed =
                Vec::from_iter(since.flat_map(|run| run.done().filter_map(|it| run.receipt(it))));
            for FileChange {
                path,
                before,
                after,
                ..
            } in changed
            {
                let is_added = |it: &Receipt| -> Flow<bool> {
                    Ok(holds(git, it, path, tree, after)? && !holds(git, it, path, base, before)?)
                };
                // A pass that can't be read answers nothing, and a new review can.
                if is_added(&failed)? && !passed.iter().any(|it| is_added(it).unwrap_or(false)) {
                    found.push((path.clone(), &run.id));
                }
            }
        }
        Ok(Self(found))
    }

    /// Why this patch no longer counts.
    pub fn of(&self, patch: &[FileChange]) -> Option<String> {
        let (path, run) = self.0.iter().find(|it| change_to(&it.0, patch).is_some())?;
        Some(format!("a later review, in run {run}, failed {path}"))
    }
}
