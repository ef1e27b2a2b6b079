//! Taking a change back at the person's word.

use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};
use workflow::calls::{GateInput, Goal, Instruction, StateInput, WatchInput, refuse};
use workflow::model::Run;
use workflow::text::{first_line, listing};

use crate::drive::{Drive, Driven};

const RUNS_SEARCHED: u32 = 50;

impl Drive<'_> {
    /// `pawl_state undo`.
    pub fn undo(&mut self, files: Vec<String>) -> Driven<(Value, Instruction)> {
        let fields = match files.is_empty() {
            true => self.undo_run()?,
            false => {
                let put_back = self.watch(WatchInput::Undo(files))?;
                json!({ "result": format!("Put back {}.", listing(put_back.paths())) })
            }
        };
        Ok((fields, self.drive(Goal::Record)?))
    }

    /// The session's latest change that is still there, or in a session with none the project's.
    fn run_to_undo(&self) -> Result<Option<Arc<Run>>> {
        let mut runs = Vec::new();
        for id in self.machine.latest_runs(RUNS_SEARCHED)? {
            runs.extend(self.machine.run(&id)?);
        }
        let has_own = runs
            .iter()
            .any(|it| self.caller.belongs_to(it) && !it.tasks.is_empty());
        runs.retain(|it| self.caller.belongs_to(it) || (!has_own && it.has_ended()));
        Ok(runs.into_iter().find(|it| !it.is_spent()))
    }

    fn undo_run(&mut self) -> Driven<Value> {
        let Some(run) = self.run_to_undo()? else {
            refuse!("No run has a change to take back.");
        };
        let (scene, _) = self.scene(None)?;
        let asked = run.request.messages.first().map(|it| it.number);
        if scene.message.map(|it| it.number) <= asked {
            refuse!("The person has not written since they asked for that change.");
        }
        if self.own_run()?.is_some_and(|it| !it.has_ended()) {
            self.try_to_look(GateInput::LastLook(None))?;
            self.tell(StateInput::Reset)?;
        }
        let own = self.id.replace(run.id.clone());
        let reverted = self.revert_all();
        (self.id, self.summary) = (own, None);
        reverted?;
        let (goal, result) = (first_line(&run.request.goal, 200), take(&mut self.news));
        Ok(json!({ "undone": goal, "result": result.join(" ") }))
    }

    /// Takes each task's change out of the person's files, the latest first.
    pub fn revert_all(&mut self) -> Driven<()> {
        let tasks = self.run()?.map(|it| it.revertible()).unwrap_or_default();
        if tasks.is_empty() {
            refuse!("Nothing of the last run is in the person's files.");
        }
        for task in tasks {
            self.decide(StateInput::Revert(task))?;
            self.drive(Goal::Record)?;
        }
        Ok(())
    }
}
