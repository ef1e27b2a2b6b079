//! The log, the next step, and the person's decisions.

#[cfg(target_arch = "wasm32")]
mod component;
pub mod ledger;
mod next;
mod person;

use workflow::calls::{Answer, Draft, Flow, Outcome, Patch, Scene, StateInput, refuse};
use workflow::events::Event;
use workflow::model::{Choice, Purpose, Run, Via};
use workflow::text::clip;

pub use self::next::next;
pub use self::person::decisions::World;
use crate::person::{decisions, revert};

pub fn decide(world: &dyn World, scene: &Scene, run: Run, input: StateInput) -> Outcome {
    Draft::decide(scene, run, |draft| match input {
        StateInput::Update(patch) => update(draft, patch).map(Answer::from),
        StateInput::Adopt => adopt(draft).map(Answer::from),
        StateInput::Reset => {
            draft.run.require_live()?;
            decisions::abort(draft, "The pawl agent dropped it.".into()).map(Answer::from)
        }
        StateInput::Withdraw => {
            decisions::abort(draft, "It was undone on request.".into()).map(Answer::from)
        }
        StateInput::Decision(decision) => {
            decisions::command(draft, world, decision).map(Answer::Text)
        }
        StateInput::Answer { wait, answer } => {
            decisions::answer(draft, &wait, answer).map(Answer::from)
        }
        StateInput::ApproveByConfig(wait) => {
            decisions::settle(draft, &wait, Choice::Approve, Via::Config, None)
                .map(|_| Answer::Nothing)
        }
        StateInput::Diff(task) => revert::diff(&draft.run, world, &task).map(Answer::Text),
        StateInput::Revert(task) => revert::begin(draft, world, &task).map(Answer::from),
        StateInput::TryRevertAll => revert::try_all(draft, world).map(Answer::from),
        StateInput::Resume(job) if job.purpose == Purpose::AddChecks => {
            decisions::adopt_checks(draft, &job)
        }
        StateInput::Resume(job) => revert::finish(draft, world, &job),
    })
}

fn update(draft: &mut Draft, Patch { goal, notes }: Patch) -> Flow<()> {
    draft.run.require_live()?;
    let [goal, notes] = [goal, notes].map(|it| it.map(|text| clip(&text, 20_000)));
    draft.emit(Event::Noted { goal, notes });
    Ok(())
}

fn adopt(draft: &mut Draft) -> Flow<()> {
    let (scene, run) = (draft.scene, &draft.run);
    if !scene.caller.may_take_over(run, scene.is_owner_alive) {
        refuse!("Run {} belongs to a session that is still open.", run.id);
    }
    draft.adopt()
}
