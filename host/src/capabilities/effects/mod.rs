//! The slow work that components ask for.

pub mod checks;
pub mod process;
pub mod provision;
pub mod worktrees;

use anyhow::Result;
use workflow::model::{Effect, JobResult};

use super::channel::Channel;
use super::project::Project;

pub fn perform(project: &Project, effect: &Effect, channel: &dyn Channel) -> Result<JobResult> {
    Ok(match effect {
        Effect::Checks(job) => JobResult::Checked(checks::run(project, job, channel)?),
        Effect::Prepare(job) => JobResult::Prepared(worktrees::prepare(project, job, channel)?),
        Effect::Checkout(job) => {
            let checkout = project.checkout(job.worktree.as_deref())?;
            checkout.check_out(&job.before, &job.after)?;
            JobResult::Done
        }
        Effect::Branch { name, commit } => {
            project.git.branch(name, commit)?;
            JobResult::Done
        }
    })
}
