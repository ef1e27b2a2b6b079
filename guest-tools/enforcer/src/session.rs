//! What happens around an agent's turns:
//! it is interrupted, it stops, it spends, its context is summarised.

use workflow::calls::{Answer, Draft, Flow};
use workflow::events::Event;
use workflow::model::{Spend, Task};
use workflow::text::{self, listing};

use crate::dispatch::admission;
use crate::dispatch::world::World;

/// How often in a row an orchestrator that stops without moving the run on is reminded.
const MAX_REMINDERS: u32 = 2;

fn is_own_and_live(draft: &Draft) -> bool {
    draft.run.is_live() && draft.scene.caller.belongs_to(&draft.run)
}

pub fn interrupt(draft: &mut Draft) -> Answer {
    if is_own_and_live(draft) {
        draft.drop_dispatches();
        draft.emit(Event::Paused);
    }
    Answer::Nothing
}

/// An orchestrator that has stopped has no subagent at work, whatever became of their returns.
pub fn idle(draft: &mut Draft) -> Answer {
    if !is_own_and_live(draft) {
        return Answer::Nothing;
    }
    draft.drop_dispatches();
    let is_held = !draft.run.waits.is_empty() || draft.scene.occupant.is_some();
    if is_held || draft.run.reminders >= MAX_REMINDERS {
        return Answer::Nothing;
    }
    draft.emit(Event::Reminded);
    let reminder = "the run is not finished. Go on, unless you need the person's answer first.";
    Answer::Text(reminder.into())
}

/// Adds one reply of a model's to the run that its session works for.
pub fn spend(draft: &mut Draft, spend: Spend, model: Option<String>) -> Answer {
    let scene = draft.scene;
    if let Some(agent) = scene
        .caller
        .agent()
        .filter(|_| scene.spends_for(&draft.run))
    {
        draft.emit(Event::Spent {
            agent: agent.name.clone(),
            session: agent.session.clone(),
            spend,
            model,
        });
        if !draft.run.dispatches.is_empty() {
            admission::hold_if_spent(draft);
        }
    }
    Answer::Nothing
}

/// What an agent needs again after its context was summarised.
pub fn rebrief(draft: &Draft, world: &dyn World) -> Flow<Answer> {
    let (caller, run) = (&draft.scene.caller, &draft.run);
    if run.has_ended() || !caller.belongs_to(run) {
        return Ok(Answer::Nothing);
    }
    if let Some(dispatch) = caller.dispatch(run) {
        return admission::briefed(run, world, dispatch);
    }
    let describe = |task: &Task| format!("{} {}", task.id(), task.status.name());
    let tasks = listing(run.tasks.iter().map(describe));
    let (id, phase) = (&run.id, text::name(run.phase()));
    let recap = format!("When this summary was made, run {id} was {phase}. Tasks: {tasks}.");
    Ok(Answer::Text(recap))
}
