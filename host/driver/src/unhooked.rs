//! The tools for a client that has no hooks. Pawl can't tell its coder from its reviewer, so no
//! subagent ever starts in it: it edits by itself, and gets the checks on whatever the tree holds.

use anyhow::Error;
use serde_json::{Value, json};
use workflow::calls::{
    Caller, DagAction, DagArguments, GateAction, Instruction, StateAction, Stop, TriageArguments,
    Unhooked, refuse,
};
use workflow::ids::SessionId;
use workflow::model::CheckResult;

use crate::call::{Call, ToolCall};
use crate::drive::{Drive, Driven};
use crate::tools::Replied;

const NO_REVIEW: &str =
    "This client has no hooks, so Pawl can't tell who wrote or who reviewed a change.";

impl Drive<'_> {
    pub fn unhooked(&mut self, session: &SessionId, name: String, call: ToolCall) -> Replied {
        let (mut fields, next) = match call {
            ToolCall::Triage(arguments) => self.score(session, name, arguments)?,
            ToolCall::Gate(it) if matches!(it.action, None | Some(GateAction::Decide)) => {
                self.check_tree()?
            }
            ToolCall::Gate(_) => {
                refuse!("{NO_REVIEW} The gate takes no verdict, and only runs the checks.")
            }
            ToolCall::Dag(arguments) => self.plan(session, name, arguments)?,
            ToolCall::State(it)
                if [StateAction::Resume, StateAction::Undo, StateAction::Ask]
                    .contains(&it.action) =>
            {
                refuse!("{NO_REVIEW} That action needs OpenCode or `pawl claude`.")
            }
            ToolCall::State(it) if it.action == StateAction::Reset => {
                let (fields, _) = self.tool(name, ToolCall::State(it), None)?;
                (fields, Instruction::Unhooked(Unhooked::Edit))
            }
            call => return self.tool(name, call, None),
        };
        if let Some(fields) = fields.as_object_mut() {
            fields.insert("review".into(), NO_REVIEW.into());
        }
        Ok((fields, next))
    }

    /// The step that such a client can take, in place of one that it can't.
    pub fn within_reach(&self, next: Instruction) -> Instruction {
        let has_hooks = (self.caller.agent()).is_none_or(|it| it.assistant.has_hooks());
        match (next, &self.id) {
            (next, _) if has_hooks => next,
            (Instruction::Plan, _) => Instruction::Create,
            (Instruction::Dispatch(_), Some(run)) => {
                Instruction::Unhooked(Unhooked::HandOver(run.clone()))
            }
            (next, _) => next,
        }
    }

    /// It starts no run, which nothing here could finish.
    fn score(&self, session: &SessionId, name: String, arguments: TriageArguments) -> Replied {
        let request = arguments.request.clone();
        let (call, since) = (ToolCall::Triage(arguments), None);
        let call = Call::Tool { name, call, since };
        let reply = self.driver.handle(self.machine, &Caller::Person, call)?;
        let fields: Value = serde_json::from_str(&reply.text).map_err(Error::from)?;
        if let Some(why) = fields.get("error").and_then(Value::as_str) {
            refuse!("{why}");
        }
        self.machine.note_message(session, &request)?;
        Ok((fields, Instruction::Unhooked(Unhooked::Edit)))
    }

    /// A plan does start one, for an assistant with hooks to take over.
    fn plan(&mut self, session: &SessionId, name: String, arguments: DagArguments) -> Replied {
        match arguments.action {
            DagAction::Complete => refuse!("{NO_REVIEW} No task can be completed from it."),
            DagAction::Create => self.start_run(session)?,
            _ => {}
        }
        self.tool(name, ToolCall::Dag(arguments), None)
    }

    fn start_run(&mut self, session: &SessionId) -> Driven<()> {
        let has_run = self.own_unfinished()?.is_some();
        if let Some(message) = self.machine.message(session)?.filter(|_| !has_run) {
            self.triage(TriageArguments {
                request: message.text,
                files: Vec::new(),
                review: None,
            })?;
        }
        Ok(())
    }

    fn check_tree(&self) -> Replied {
        let trouble = |error| Stop::Trouble(format!("{error:#}"));
        let results = self.machine.check_tree().map_err(trouble)?;
        let shown = |it: &CheckResult| match it.passed() {
            true => json!({ "name": it.name, "status": it.status }),
            false => json!({ "name": it.name, "status": it.status, "output": it.output }),
        };
        let passed = results.iter().all(CheckResult::passed);
        let results = Value::from_iter(results.iter().map(shown));
        let next = match passed {
            true => Unhooked::Unreviewed,
            false => Unhooked::Mend,
        };
        Ok((
            json!({ "checks_passed": passed, "results": results }),
            Instruction::Unhooked(next),
        ))
    }
}
