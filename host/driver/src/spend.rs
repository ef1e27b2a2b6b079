//! Who pays for a model's reply: a run, or else the project.

use workflow::calls::EnforcerInput;
use workflow::events::Event;
use workflow::model::{Share, Spend};

use crate::call::Reply;
use crate::drive::{Drive, Driven};

impl Drive<'_> {
    pub fn spent(&mut self, spend: Spend, model: Option<String>) -> Driven<Reply> {
        if let Ok(owner) = self.caller.orchestrator("") {
            let (run, (scene, _)) = (self.run()?, self.scene(None)?);
            if !run.is_some_and(|it| scene.spends_for(&it)) {
                self.machine
                    .note_spend(&owner.session, &Share { model, spend })?;
                return Ok(Reply::default());
            }
        }
        self.quietly(EnforcerInput::Spend(spend, model))
    }

    /// A run pays for the reading that led to it.
    pub fn charge_reading(&self) -> Driven<()> {
        let (Some(agent), Some(run)) = (self.caller.agent(), &self.id) else {
            return Ok(());
        };
        for Share { model, spend } in self.machine.take_spend(&agent.session)? {
            let (agent, session) = (agent.name.clone(), agent.session.clone());
            self.record(
                run,
                Event::Spent {
                    agent,
                    session,
                    spend,
                    model,
                },
            )?;
        }
        Ok(())
    }
}
