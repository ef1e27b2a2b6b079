//! `pawl commit`: the last commit, with each finished patch that the person's files hold.

use workflow::calls::{Flow, Inquiry, Trees, Version, refuse};
use workflow::ids::TreeId;
use workflow::model::{Entry, FileChange, Run, Task};
use workflow::paths::CONFIG_FILE;
use workflow::text::distinct;
use workflow::views::{CommitPlan, Problem};

use super::chain::Link;
use super::fitting;
use super::patches::UNEXPLAINED;
use super::tree::Hearing;

const LEANS: &str = "its reviewed change builds on uncommitted edits that no review covers";

/// `inquiry` allows waivers, which the receipt then tells of.
pub fn plan(git: &dyn Trees, runs: &[Run], inquiry: &Inquiry) -> Flow<CommitPlan> {
    let (onto, working) = (&inquiry.head.tree, &inquiry.tree.tree);
    let files = Hearing::of(git, runs, inquiry, &inquiry.tree)?;
    let explanation = files.explain(fitting::take_out_loosely)?;
    let (mut tree, mut earlier) = (onto.clone(), Vec::<Entry>::new());
    let (mut taken, mut passed_over) = (Vec::new(), Vec::new());
    for link in explanation.used().into_iter().rev() {
        if let Some((problem, _)) = files.shortfall(link, true) {
            passed_over.push((link, problem));
        } else if let Some(later) = fitting::put_in(git, &link.receipt, &tree)? {
            earlier.extend(
                git.changes(&tree, &later)?
                    .iter()
                    .map(FileChange::entry_before),
            );
            tree = later;
            taken.push(link);
        } else {
            passed_over.push((link, LEANS.into()));
        }
    }
    let mut set_up = files.changed.clone();
    set_up.retain(|file| explanation.exempt.iter().any(|it| it.file == file.path));
    let with_set_up = git.with(&tree, &set_up)?;
    // Where work is waiting, a commit of Pawl's files alone is not what was asked for.
    if !taken.is_empty() || with_set_up == *working {
        tree = with_set_up;
    }

    let mut left_out = files.problems_of(&git.changes(&tree, working)?, &explanation)?;
    left_out.retain(|it| set_up.iter().all(|own| own.path != it.file));
    for Problem { file, problem, .. } in &mut left_out {
        let is_its = |link: &Link| link.receipt.patch.iter().any(|it| it.path == *file);
        match passed_over.iter().find(|(link, _)| is_its(link)) {
            Some((_, why)) => problem.clone_from(why),
            None if problem == UNEXPLAINED => *problem = "an edit that no review covers".into(),
            None => {}
        }
    }
    let version = version_of(git, inquiry, tree)?;
    let commit = Hearing::of(git, runs, inquiry, &version)?;
    if let Some(why) = commit.rejections.of(&commit.changed) {
        refuse!(
            "Nothing was committed, as {why}. Run `/pawl review` in the chat of OpenCode or of `pawl claude`."
        );
    }
    let (grounds, unchecked) = commit.grounds(&taken, &explanation.exempt)?;
    let mut rests = taken.iter().filter(|it| it.is_rest);
    Ok(CommitPlan {
        onto: onto.clone(),
        grounds,
        files: commit.changed,
        left_out,
        unchecked,
        requests: distinct(taken.iter().filter_map(|it| request(it, &taken))).collect(),
        earlier,
        since: rests.find_map(|it| it.run.reviews_since().cloned()),
    })
}

fn version_of(git: &dyn Trees, inquiry: &Inquiry, tree: TreeId) -> Flow<Version> {
    for known in [&inquiry.head, &inquiry.tree] {
        if git
            .changes(&known.tree, &tree)?
            .iter()
            .all(|it| &*it.path != CONFIG_FILE)
        {
            let config = known.config.clone();
            return Ok(Version { tree, config });
        }
    }
    refuse!(
        "pawl.json has been edited since its review. Run `/pawl review` in the chat of OpenCode or of `pawl claude`."
    )
}

/// A run's goal, or a task's own words where only a part of the run is taken. A review has neither.
fn request(Link { run, receipt, .. }: &Link, taken: &[&Link]) -> Option<String> {
    let is_taken = |task: &Task| {
        let mut receipts = taken.iter().map(|it| &it.receipt);
        receipts.any(|it| it.run == run.id && it.task == *task.id())
    };
    match run.done().all(is_taken) {
        _ if run.request.review.is_some() => None,
        true => Some(run.request.goal.clone()),
        false => Some(run.task(&receipt.task)?.spec.desc.clone()),
    }
}
