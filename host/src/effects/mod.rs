//! The slow work that guests ask for.

mod checks;
pub mod process;
pub mod provision;
pub mod worktrees;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::project::Project;
use crate::wasm::calls::{Answer, Effect, Performed, Question};

/// Set for checks and for the shells of Pawl's agents, where the person's own commands are refused.
pub const AGENT_VARIABLE: &str = "PAWL_AGENT";

const POLL: Duration = Duration::from_millis(10);

/// The way back to whoever made the call.
pub trait Channel: Sync {
    fn ask(&self, _question: &Question) -> Answer {
        Answer::Unanswered
    }

    fn progress(&self, _text: &str) {}

    fn cancellation(&self) -> &AtomicBool;

    fn is_cancelled(&self) -> bool {
        self.cancellation().load(Ordering::Relaxed)
    }
}

/// The command line, where nobody is asked.
#[derive(Default)]
pub struct Unattended(AtomicBool);

impl Channel for Unattended {
    fn cancellation(&self) -> &AtomicBool {
        &self.0
    }
}

pub fn perform(project: &Project, effect: &Effect, channel: &dyn Channel) -> Performed {
    let attempt = || -> Result<Performed> {
        Ok(match effect {
            Effect::Checks(job) => Performed::Checked(checks::run(project, job, channel)?),
            Effect::Ask(question) => Performed::Answered(channel.ask(question)),
            Effect::Checkout(trees) => project
                .checkout(trees.place.as_deref())?
                .check_out(&trees.before, &trees.after)
                .map(|()| Performed::Done)?,
            Effect::Sleep(millis) => {
                let end = Instant::now() + Duration::from_millis((*millis).into());
                while Instant::now() < end && !channel.is_cancelled() {
                    std::thread::sleep(POLL);
                }
                Performed::Done
            }
            Effect::Prepare(preparation) => {
                Performed::Prepared(worktrees::prepare(project, preparation, channel)?)
            }
            Effect::Branch(branch) => project
                .git
                .branch(&branch.name, &branch.commit)
                .map(|()| Performed::Done)?,
            Effect::Load(_) => Performed::Done,
        })
    };
    match attempt() {
        Ok(Performed::Done) if !matches!(effect, Effect::Sleep(_)) => Performed::Done,
        _ if channel.is_cancelled() => Performed::Cancelled,
        Ok(performed) => performed,
        Err(error) => Performed::Failed(format!("{error:#}")),
    }
}
