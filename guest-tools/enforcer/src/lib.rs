//! Who may call what now: the hook on every tool call, and dispatches with their briefs.

#[cfg(target_arch = "wasm32")]
mod component;
mod dispatch;
pub mod guard;
pub mod project;
mod session;
mod shell;

use workflow::calls::{Answer, Draft, EnforcerInput, Outcome, Scene};
use workflow::model::Run;

pub use self::dispatch::world::World;
use crate::dispatch::{admission, returns};

pub fn decide(world: &dyn World, scene: &Scene, run: Run, input: EnforcerInput) -> Outcome {
    Draft::decide(scene, run, |draft| match input {
        EnforcerInput::Screen(request) => admission::screen(draft, world, &request),
        EnforcerInput::Open(request, task) => admission::open(draft, world, &request, task),
        EnforcerInput::Join(ticket) => Ok(admission::join(draft, ticket)),
        EnforcerInput::Return(returned) => returns::close(draft, returned),
        EnforcerInput::CatchUp => draft.adopt().map(Answer::from),
        EnforcerInput::Interrupt => Ok(session::interrupt(draft)),
        EnforcerInput::Idle => Ok(session::idle(draft)),
        EnforcerInput::Spend(spend, model) => Ok(session::spend(draft, spend, model)),
        EnforcerInput::Rebrief => session::rebrief(draft, world),
    })
}
