//! Taking a change back at the person's word.

use std::mem::take;
use std::sync::Arc;

use serde_json::{Value, json};
use workflow::calls::{GateInput, Goal, Instruction, StateInput, WatchInput, refuse};
use workflow::ids::RunId;
use workflow::model::Run;
use workflow::text::{first_line, listing};

use crate::drive::{Drive, Driven};

const RUNS_SEARCHED: u32 = 50;

impl Drive<'_> {
    /// `pawl_state undo`.
    pub fn undo(&mut self, files: Vec<String>, run: Option<RunId>) -> Driven<(Value, Instruction)> {
        let fields = match files.is_empty() {
            true => self.undo_run(run)?,
            false => {
                let put_back = self.watch(WatchInput::Undo(files))?;
                json!({ "result": format!("Put back {}.", listing(put_back.paths())) })
            }
        };
        Ok((fields, self.drive(Goal::Record)?))
    }

    /// The one that is named, or else the session's latest, where nothing else can be meant.
    fn run_to_undo(&self, named: Option<RunId>) -> Driven<Arc<Run>> {
        let mut runs = self.runs(&self.machine.latest_runs(RUNS_SEARCHED)?)?;
        runs.retain(|it| match it.has_ended() {
            true => !it.is_spent(),
            false => self.caller.belongs_to(it),
        });
        runs.retain(|it| named.as_ref().is_none_or(|id| *id == it.id));
        let own = runs.iter().find(|it| self.caller.belongs_to(it));
        let Some(run) = own.or(runs.first()) else {
            refuse!(
                "No run has a change to take back. For what a command changed, give \"files\"."
            );
        };
        if named.is_some() {
            return Ok(run.clone());
        }
        let edits = listing(self.watch(WatchInput::List)?.paths());
        let doubt = match own {
            _ if !edits.is_empty() => {
                format!("Commands have changed {edits}. If the person means that, give \"files\".")
            }
            None => "This session has no change to take back.".into(),
            Some(_) => return Ok(run.clone()),
        };
        let (id, goal) = (&run.id, first_line(&run.request.goal, 200));
        refuse!("{doubt} If they mean the run for {goal:?}, give run_id \"{id}\".")
    }

    fn undo_run(&mut self, named: Option<RunId>) -> Driven<Value> {
        let run = self.run_to_undo(named)?;
        let (scene, _) = self.scene(None)?;
        let asked = run.request.messages.first().map(|it| it.number);
        if self.caller.belongs_to(&run) && scene.message.map(|it| it.number) <= asked {
            refuse!("The person has not written since they asked for that change.");
        }
        if let Some(live) = self.own_unfinished()? {
            if live.id != run.id {
                refuse!(
                    "A later run is under way. An earlier one can be undone once it has ended."
                );
            }
            self.try_to_look(GateInput::LastLook(None))?;
            self.tell(StateInput::Withdraw)?;
        }
        let as_it_is = self.machine.run(&run.id)?;
        if as_it_is.is_some_and(|it| !it.revertible().is_empty()) {
            let own = self.id.replace(run.id.clone());
            let reverted = self.revert_all();
            self.id = own;
            reverted?;
        } else {
            self.news
                .push("Nothing of it was in the person's files.".into());
        }
        self.summary = None;
        let added = run
            .offered
            .iter()
            .filter(|it| run.config.checks.iter().any(|own| own.name == it.name));
        let names = listing(added.map(|it| &it.name));
        if !names.is_empty() {
            self.news.push(format!(
                "pawl.json keeps the checks that it added: {names}. Tell the person to take out any that no longer apply."
            ));
        }
        let (goal, result) = (first_line(&run.request.goal, 200), take(&mut self.news));
        Ok(json!({ "undone": goal, "result": result.join(" ") }))
    }

    /// Takes each task's change out of the person's files, the latest first.
    pub fn revert_all(&mut self) -> Driven<()> {
        let tasks = self.run()?.map(|it| it.revertible()).unwrap_or_default();
        if tasks.is_empty() {
            refuse!("Nothing of the last run is in the person's files.");
        }
        self.decide(StateInput::TryRevertAll)?;
        for task in tasks {
            self.decide(StateInput::Revert(task))?;
            self.drive(Goal::Record)?;
        }
        Ok(())
    }
}
