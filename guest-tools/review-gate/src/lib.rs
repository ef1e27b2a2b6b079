//! The gate: gathers the evidence on a task's change, and decides on it.

mod change;

#[cfg(target_arch = "wasm32")]
mod component;
mod evidence;
mod gate;
mod inspect;
mod verdict;
mod verify;

use workflow::calls::{Answer, Draft, GateInput, Outcome, Scene, Trees};
use workflow::model::{Purpose, Run};

pub use self::change::watch::watch;
pub use self::verify::audit;
use crate::change::{base, look, restore, undone};
use crate::evidence::examination;

pub fn decide(git: &dyn Trees, scene: &Scene, run: Run, input: GateInput) -> Outcome {
    Draft::decide(scene, run, |draft| {
        match input {
            GateInput::NoticeUndone => return undone::notice(draft, git),
            GateInput::Verdict(arguments) => return verdict::give(draft, arguments),
            GateInput::Blocked(arguments) => return verdict::blocked(draft, &arguments),
            GateInput::Judge(task) => return gate::judge(draft, &task),
            GateInput::Pass(task) => return gate::pass(draft, git, &task),
            GateInput::Resume(job) if job.purpose == Purpose::Restore => {
                return restore::finish(draft, git, &job);
            }
            GateInput::Restore { task, files } => restore::begin(draft, git, &task, &files),
            GateInput::Escalate(task) => gate::escalate(draft, git, task),
            GateInput::Look { task, before } => look::before(draft, git, &task, before),
            GateInput::Attribute { since } => look::after_command(draft, git, since),
            GateInput::LastLook(task) => look::last(draft, git, task.as_ref()),
            GateInput::Base {
                task,
                for_coder,
                abandoned,
            } => base::establish(draft, git, task, for_coder, &abandoned),
            GateInput::FollowHead => base::follow_head(draft, git),
            GateInput::Examine(task) => examination::begin(draft, git, &task),
            GateInput::Resume(job) => examination::resume(draft, git, &job),
        }
        .map(Answer::from)
    })
}
