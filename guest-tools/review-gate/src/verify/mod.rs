//! What receipts prove: of the person's files, of the commit to come, and of a branch.

mod branch;
mod chain;
mod checked;
mod commit;
mod commits;
mod exemptions;
mod fitting;
mod grounds;
mod offer;
mod patches;
mod rejections;
mod tip;
mod tree;
mod weakening;

use workflow::calls::{Answer, Audit, Flow, Trees};
use workflow::model::Run;

/// `runs` are the project's latest, newest first.
pub fn audit(git: &dyn Trees, runs: &[Run], audit: &Audit) -> Flow<Answer> {
    Ok(match audit {
        Audit::Tree(inquiry) => Answer::fields(tree::verify(git, runs, inquiry)?),
        Audit::Commit(inquiry) => Answer::fields(commit::plan(git, runs, inquiry)?),
        Audit::Branch(it) => Answer::fields(branch::verify(git, runs, it)?),
        Audit::Receipts(it, next) => Answer::fields(offer::of(git, runs, it, next.as_ref())?),
    })
}
