//! The slow work that components ask for.

pub mod checks;
pub mod moving;
pub mod process;
pub mod provision;
pub mod turns;
pub mod worktrees;

use anyhow::Result;
use workflow::model::{Effect, FileChange, JobResult};

use super::channel::Channel;
use super::config;
use super::copies::Copies;
use super::project::Project;
use super::store::Store;

pub fn perform(
    project: &Project,
    store: &Store,
    effect: &Effect,
    channel: &dyn Channel,
) -> Result<JobResult> {
    Ok(match effect {
        Effect::Checks(job) => JobResult::Checked(checks::run(project, store, job, channel)?),
        Effect::Prepare(job) => JobResult::Prepared(worktrees::prepare(project, job, channel)?),
        Effect::Checkout(job) => {
            let checkout = project.checkout(job.worktree.as_deref())?;
            let copies = job
                .copies
                .as_ref()
                .map(|name| Copies::open(project, name))
                .transpose()?;
            let raw = |file: &FileChange| copies.as_ref()?.of(&file.path, file.after.as_deref());
            checkout.check_out(&job.before, &job.after, &raw)?;
            copies.iter().try_for_each(|it| it.give_back(&job.also))?;
            JobResult::Done
        }
        Effect::AddChecks(checks) => {
            config::add_checks(&project.root, checks)?;
            JobResult::Done
        }
        Effect::Branch { name, commit } => {
            project.git.branch(name, commit)?;
            JobResult::Done
        }
    })
}
