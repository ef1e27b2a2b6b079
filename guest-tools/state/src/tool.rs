//! `pawl_state`: read the run, note something in it, drop it, or take over one that was left.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use workflow::repository::Trees;
use workflow::turn::required;
use workflow::*;

use crate::describe;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum StateAction {
    Read,
    Full,
    Update,
    Reset,
    Resume,
}

#[derive(Deserialize)]
pub struct Arguments {
    action: StateAction,
    patch: Option<Map<String, Value>>,
    run_id: Option<String>,
}

pub fn call(
    turn: &mut Turn,
    git: &dyn Trees,
    Arguments {
        action,
        patch,
        run_id,
    }: Arguments,
) -> Flow<Reply> {
    turn.require_orchestrator("call pawl_state")?;
    match action {
        StateAction::Read | StateAction::Full => {}
        StateAction::Update => update(turn, required(patch, "patch", "update")?)?,
        StateAction::Reset if turn.own_run().is_some_and(|run| !run.has_ended()) => {
            turn.live_run()?;
            attempts::abort(turn, git, "The orchestrator reset it.".into())?;
        }
        StateAction::Reset => {}
        StateAction::Resume => resume(turn, run_id)?,
    }
    turn.answer(match turn.own_run() {
        Some(run) if action == StateAction::Full => describe::full(run),
        Some(run) => describe::brief(run),
        None => {
            let left = unfinished(turn)
                .map(|run| json!({ "run_id": run.id, "goal": text::clip(&run.goal, 200) }));
            json!({ "phase": "idle", "resumable": left.collect::<Vec<_>>() })
        }
    })
}

fn update(turn: &mut Turn, patch: Map<String, Value>) -> Flow<()> {
    turn.live_run()?;
    if let Some((key, _)) = patch
        .iter()
        .find(|(key, value)| !["goal", "notes"].contains(&key.as_str()) || !value.is_string())
    {
        return refuse(format!(
            "\"patch.{key}\" can't be set. A patch holds only the texts \"goal\" and \"notes\"."
        ));
    }
    let field = |key| {
        patch
            .get(key)
            .and_then(Value::as_str)
            .map(|text| text::clip(text, 20_000))
    };
    turn.emit(Event::Noted(Noted {
        goal: field("goal"),
        notes: field("notes"),
    }));
    Ok(())
}

fn unfinished(turn: &Turn) -> impl Iterator<Item = &Run> {
    turn.scene
        .run
        .iter()
        .chain(&turn.scene.others)
        .filter(|run| !run.has_ended())
}

fn resume(turn: &mut Turn, wanted: Option<String>) -> Flow<()> {
    if let Some(own) = turn.own_run().filter(|run| !run.has_ended()) {
        return match wanted.filter(|id| *id != own.id) {
            Some(_) => refuse(format!(
                "This session's run {} is under way. Finish or reset it first.",
                own.id
            )),
            None => Ok(()),
        };
    }
    // Within one process the person has moved to another session, unless the first still has an agent at work.
    let is_free = |run: &Run| {
        !turn.scene.held.contains(&run.owner.lease)
            || (run.owner.lease == turn.scene.caller.lease && run.dispatches.is_empty())
    };
    let candidates = unfinished(turn).filter(|run| wanted.as_ref().is_none_or(|id| *id == run.id));
    let Some(run) = candidates.max_by_key(|run| (is_free(run), run.started_at)) else {
        return refuse(format!(
            "There is no unfinished run {}to resume.",
            wanted.map_or(String::new(), |id| id + " ")
        ));
    };
    if !is_free(run) {
        return refuse(format!(
            "Run {} belongs to a session that is still open.",
            run.id
        ));
    }
    if turn
        .scene
        .run
        .as_ref()
        .is_none_or(|loaded| loaded.id != run.id)
    {
        turn.perform(Effect::Load(run.id.clone()))?;
    }
    turn.adopt();
    turn.record_message();
    Ok(())
}
